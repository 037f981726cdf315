// Package taylor turns local expansions of a field into rows of a linear
// system. It knows no equation and solves nothing, and works on one to
// [MaxAxes] axes.
//
// An [Index] names a derivative, or a term of a series. There are three kinds
// of expansion, each with its own rows:
//
//   - A gradient and a Hessian at each of a few points. A [Pair] relates two
//     of them, exactly on polynomials of degree 4, and a [Stencil] writes the
//     bounds of all pairs as a sparse matrix.
//   - One untruncated series. It has infinitely many coefficients, so its rows
//     are known through their inner products, which a [Gram] gives in closed form.
//   - A truncated Legendre series on each of many boxes. A [Basis] is its
//     terms, a [Collocation] gives the rows of a derivative at a set of points,
//     and the continuity rows tie two boxes together across a [Part] of a face.
//     Once solved, such series are evaluated as [Polynomials].
//
// Pairs are in the caller's units. The series are in centred, scaled
// coordinates, and so are their derivatives.
package taylor
