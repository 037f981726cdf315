// Package boxtree finds, among many things that each lie in a box, those near a point or
// along a line. A search takes about the logarithm of their number, and does not allocate.
package boxtree
