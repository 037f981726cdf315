package pde

import "github.com/dcbr-go/dcbr/taylor"

// Input past these limits is refused with [ErrLimit].
const (
	MaxAxes       = taylor.MaxAxes  // axes, time included
	MaxOrder      = taylor.MaxOrder // total order of a derivative
	MaxFields     = 16              // fields of a system
	MaxUnknowns   = 64              // coefficients to estimate
	MaxEquations  = 64              // equations of a system, and likewise its outputs
	MaxConditions = 1024            // conditions of a system
	MaxShapes     = 1024            // shapes in a domain, holes included
	MaxVertices   = 4096            // vertices of a polygon
	MaxTerms      = 256             // terms of one constraint
	MaxLength     = 16384           // bytes in the text of an equation
	MaxNesting    = 64              // depth of brackets in an equation
	MaxOperations = 32768           // distinct operations in an equation and its gradient, with D and lap expanded
)

// maxNameLength bounds, in bytes, the work of reading a name as a derivative
// and of looking for the nearest known one.
const maxNameLength = 128
