// Package blockchol factors symmetric positive definite matrices that are
// sparse in dense blocks.
//
// The unknowns come in consecutive groups, and two groups are either coupled
// by a dense block or not at all. The work has three steps:
//
//   - [Analyse] orders the groups to limit fill and lays out the factor. It needs
//     the pattern alone, and its [Plan] tells the memory in advance.
//   - [Matrix.Factor] overwrites the assembled matrix A with U, where A = UᵀU. A
//     matrix may be zeroed, assembled and factored any number of times.
//   - [Matrix.Solve] applies A⁻¹ to a vector. [Matrix.Invert] goes on to the
//     entries of A⁻¹ that lie in the pattern, which are covariances.
//
// Groups that share their pattern are stored together as one row panel of U (a
// supernode), so nearly all arithmetic is dense matrix multiplication. Vectors
// and group numbers are always in the caller's order.
//
// Panels at one height of the elimination tree are worked on side by side. Each entry
// gets the same sums in the same order on any number of cores.
package blockchol
