// Package solver solves sparse constrained least-squares problems:
//
//	minimise    ½‖Ax − b‖² + ½ Σ wᵢxᵢ²
//	subject to  Ex = f,  Gx ≤ h,  lo ≤ x ≤ hi.
//
// State a [Problem] in dense blocks, sparse rows or CSR matrices, and pass it
// to a [Solver]. Inequalities go through a primal-dual interior point with
// Mehrotra's predictor and corrector; without them a solve is one Cholesky
// factorisation and some refinement. A, E and G may be rank-deficient. Small
// problems are factored densely, and large ones in sparse blocks.
//
// [Iterate] is the outer loop for anything nonlinear, and
// [Solver.SolveNonlinear] applies it to a Problem with nonlinear equalities.
// [Elimination] removes unknowns that only a small weight determines, and
// [Posterior] gives the covariances of an unconstrained fit.
//
// The error of a solve is nil exactly when its [Report] says [Solved], and a
// solved problem has a finite solution that meets the tolerance. The same
// input gives the same output, whatever a Solver has solved before.
package solver
