// Package coupled is the method behind Refine. It solves for the fields on a whole
// region at once, so that the equations carry information from far away.
//
// Each tile of a k-d mesh has one Legendre series a field. Samples, equations,
// conditions and the jumps between tiles are rows of one block-sparse least-squares
// problem, each weighted by the error expected of it. A round solves that by
// Gauss-Newton and inverts its factor, which gives the standard errors and the error
// at every sample with that sample left out. It then fits each tile's prior, tightens
// the weights, and splits the worst tiles. The first mesh is split beforehand around
// what is narrow or steep in the laws. Evolution equations on two space axes may be
// fitted by package shoot instead.
//
// Whatever is solved is then judged against a rival method on samples that neither
// was given, and masked wherever the rival does better.
//
// Inside, each field is an offset plus a scale times its series, and each row is in
// those scales, so nothing depends on units. A Solution is in the caller's units. It
// is safe for concurrent use, and does not depend on the order of the samples.
package coupled
