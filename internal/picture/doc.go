// Package picture draws the figures of the examples and the benchmarks: maps of a
// field and line charts, side by side in a PNG file.
package picture
