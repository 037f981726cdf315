// Package wildfire simulates the reaction-diffusion system of the paper's case study,
// for the examples and the benchmarks. It uses none of the library's numerics.
//
// The paper gives the equation, but neither its domain nor its initial condition.
// Here three Gaussian peaks burn on an unbounded plane, of which the square from 0
// to [Side] is observed.
package wildfire
