// Benchmarks compares Pairwise, Local and Refine with each other and, if Python is
// at hand, with three peers. It prints Markdown tables.
//
//	go run ./benchmarks              the paper's case study and its figures
//	go run ./benchmarks -cases DIR   a folder of cases
//	go run ./benchmarks -speed       the speed ratios
//	go test -run '^$' -bench . ./benchmarks
//
// The last times every public call. docs/benchmarks.md has the methods and the results.
package main
