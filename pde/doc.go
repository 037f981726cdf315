// Package pde states what is known of a field: its equations, its domain and
// the conditions on its boundary.
//
// An equation is a [Constraint]: a residual F(x, terms), to be held at zero,
// with its gradient. [Parse] compiles text to one with exact derivatives,
// [Func] differences a Go function, and the built-in equations such as [Heat]
// are written as text. All are equal: any may be an equation, a condition
// ([Impose]) or an [Output].
//
// A [System] binds constraints to the names in [Vars], and [System.Within] adds
// a [Domain] and its conditions. Solvers read the resolved forms, [Equation],
// [Region] and [Boundary], in which each term has become a [Slot].
//
// A System copies what it is given, never changes, and is safe for concurrent
// use. The caller's code is called behind a recover, and a residual that is not
// finite is an error, so neither a panic nor a NaN passes through.
package pde
