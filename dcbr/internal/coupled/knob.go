package coupled

// Debug, unless nil, is told of each round.
var Debug func(*Solution)
