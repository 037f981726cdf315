// Package examples holds one short program a folder. Run one with
//
//	go run ./examples/wildfire
package examples
