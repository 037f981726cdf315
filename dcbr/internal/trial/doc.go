// Package trial makes Dirichlet and initial values hold exactly, between the nodes
// at which a method imposed them.
//
// A tile's series N misses the prescribed value g by a little. In a layer along
// each piece of boundary the tile publishes the trial function
//
//	u(x) = N(x) + w(x)·(g − N)(foot of x on the piece)
//
// instead, where w falls from 1 on the piece to 0 at the far side of the layer.
// This is the form u = G + D·N of Lagaris, with G and D chosen so that the change
// is never larger than the miss. Where layers overlap, each piece has the odds
// w/(1 − w) against the bare series, so on any piece the others have no say.
//
// The layer scales with the tile, so the large miss at a singular corner stays as
// local as the tiles there. And w is flat on the piece, so the normal derivatives
// that a condition or an equation set there are kept.
//
// The trial functions of several tiles are blended as their series are.
package trial
