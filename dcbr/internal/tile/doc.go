// Package tile holds what the Local and Coupled methods both produce: boxes that
// each carry a short series, in a k-d tree, blended where they meet.
//
// Everything is in the caller's coordinates and units. A Tile never changes once
// it is in a tree, so it may be shared between trees, goroutines and predictions.
package tile
