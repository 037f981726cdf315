// Package casefile reads test cases from folders.
//
// A case is a folder of three files. case.json names the "axes", the "time" axis if
// there is one, the "fields" and the "equations". samples.csv and queries.csv each
// have a column for every axis and field. Beside the cases, targets.json may give
// errors to aim for: {"name": {"predict": 1e-3, "refine": 1e-5}}.
package casefile
