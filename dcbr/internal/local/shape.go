package local

import "github.com/dcbr-go/dcbr/taylor"

// A shape is how large the pieces of the method are, for some number of axes.
type shape struct {
	// A tile is solved with the usual effort, and again with the thorough one, if
	// there is one, where that leaves a large error.
	usual, thorough effort
	tolerable       float64 // the Std, relative to the spread, that is not large
	// searching makes a tile with a large error try other lengths. That pays where
	// the rows are dense enough for leave-one-out to tell the lengths apart.
	searching bool

	noisyData       int     // rows a column in a tile that averages its readings
	fitted          int     // data a column from which a prior is fitted
	soundings       int     // neighbourhoods in which the equations help to find the frame
	doubt           float64 // how far the logarithm of a tile's length may stray from the frame's
	focus           float64 // the power by which near data are preferred to far ones
	cells, leaf     int     // a node is split if, cut into cells an axis, more than leaf hold a sample
	ampleLeaf       int     // the same where the samples are ample, so that smaller tiles would gain little
	degree, highest int     // of a tile's series: the first that is tried, and the last
	stdNodes        int
}

// An effort is how many rows a tile gets, and where its equations hold.
type effort struct {
	data      int     // rows a column
	atSamples int     // the nearest data, at which the equations hold
	between   int     // further points at which they hold, at the least
	density   float64 // of those in a cube of one length, if that makes more
	close     float64 // the share of those that lie in the tile or its margin
	margin    float64 // as a share of the tile's width
	tolerance float64 // of the linearisation, relative to the tile's error
	// inflation widens the Std, since errors have heavier tails than a normal law. It
	// needs less where a thin margin already makes the corners' variance high.
	inflation float64
}

var shapes = [taylor.MaxAxes]shape{
	{
		usual:     effort{data: 24, atSamples: 17, between: 40, density: 5, close: 0.4, margin: 0.5, tolerance: 0.05, inflation: 2.3},
		searching: true, noisyData: 64, fitted: 24, soundings: 4, doubt: 0.5, focus: 8,
		cells: 32, leaf: 10, ampleLeaf: 20, degree: 15, highest: 23, stdNodes: 9,
	},
	{
		usual:     effort{data: 44, atSamples: 24, between: 100, density: 1, close: 0.5, margin: 0.4, tolerance: 0.2, inflation: 2},
		thorough:  effort{data: 52, atSamples: 40, between: 220, density: 5, close: 0.5, margin: 0.5, tolerance: 0.05, inflation: 2.3},
		tolerable: 3e-7, searching: true, noisyData: 128, fitted: 40, soundings: 4, doubt: 0.5, focus: 8,
		cells: 8, leaf: 14, ampleLeaf: 28, degree: 12, highest: 20, stdNodes: 5,
	},
	{
		usual:     effort{data: 144, atSamples: 64, between: 192, density: 5, close: 0.6, margin: 0.1, tolerance: 0.3, inflation: 1.35},
		thorough:  effort{data: 200, atSamples: 200, between: 600, density: 8, close: 0.5, margin: 0.4, tolerance: 0.1, inflation: 2},
		tolerable: 1e-4, noisyData: 256, fitted: 96, soundings: 2, doubt: 0.07, focus: 7,
		cells: 4, leaf: 24, ampleLeaf: 24, degree: 11, highest: 16, stdNodes: 3,
	},
	{
		usual:     effort{data: 288, atSamples: 128, between: 320, density: 5, close: 0.6, margin: 0.1, tolerance: 0.3, inflation: 1.35},
		noisyData: 384, fitted: 128, soundings: 2, doubt: 0.1, focus: 7,
		cells: 3, leaf: 36, ampleLeaf: 36, degree: 8, highest: 12, stdNodes: 3,
	},
}
