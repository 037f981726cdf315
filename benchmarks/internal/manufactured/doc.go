// Package manufactured makes problems of any size whose solution is known, so that
// speed is measured on inputs that the library was not tuned on.
//
// Each field is a sum of random plane waves on the unit cube, whose last axis is
// time. With v the next field, or u itself if there is only one, it obeys
//
//	u_t = 0.1·lap(u) − u·v + s
//
// where the source s is whatever makes that true.
package manufactured
