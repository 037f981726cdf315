// Package pairwise is the published method: Direct Constraints-Based
// Regression, solved afresh for each query.
//
// The nodes are the query and its neighbours. Each has, for each field, a
// value, a gradient and Hessian ω, and two slacks ε. With θ all of those that
// were not measured, the problem is
//
//	minimise    ‖ε‖² + ρ‖θ‖²
//	subject to  the bounds of a taylor.Pair between every two nodes,
//	            the equations at every node, and the declared Bounds.
//
// It is solved exactly, but in a smaller form. Call the remainder of a pair's
// relation its misfit d. For given values and misfits, ω is the least solution
// of linear equalities, so a solver.Elimination removes it. What is left for
// the interior point are the unknown values, the misfits and the slacks, with
// inequalities of four entries each: 78 unknowns instead of 122 for ten
// neighbours on three axes, and none of the directions that ρ alone decides.
//
// A query goes through up to three stages, each the starting point of the next:
//
//  1. The samples alone, if an equation needs derivatives to be linearised at.
//  2. The equations too, with every misfit held at zero. This needs no interior
//     point, and at the published ρ = 1e-9 it is close to the optimum.
//  3. The whole problem.
//
// The method works in the caller's units, and ρ pulls every unknown towards
// zero: constant data come back a little too small, and Hessians are rough.
// A slack allows a misfit of the distance to the fifth power, so samples should
// be about one unit apart or closer; far beyond that the answer sinks to zero.
// The slacks stay near zero whenever the derivatives can absorb the data, so
// they bound no error. The standard error comes from leave-one-out instead.
package pairwise
