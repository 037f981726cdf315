package pde

import "math"

// op is the operation of a node in a graph, or of a step on a tape.
type op uint8

const (
	// Leaves.
	opConstant op = iota
	opAxis
	opFunc
	opOutward // this and the next three are the terms
	opField
	opNormal
	opUnknown

	// Operations on two values.
	opAdd
	opSub
	opMul
	opChain // a product in which zero times infinity is zero
	opDiv
	opPow
	opMin
	opMax
	opAtan2

	// Operations on one value.
	opAbs
	opSqrt
	opExp
	opLog
	opLog10
	opSin
	opCos
	opTan
	opAsin
	opAcos
	opAtan
	opSinh
	opCosh
	opTanh
	opSech
	opErf
	opErfc
	opSign // this and the rest are constant between jumps
	opHeaviside
	opFloor
)

var functions = map[string]op{
	"pow": opPow, "min": opMin, "max": opMax, "atan2": opAtan2,
	"abs": opAbs, "sqrt": opSqrt, "exp": opExp, "log": opLog, "ln": opLog, "log10": opLog10,
	"sin": opSin, "cos": opCos, "tan": opTan, "asin": opAsin, "acos": opAcos, "atan": opAtan,
	"sinh": opSinh, "cosh": opCosh, "tanh": opTanh, "sech": opSech, "erf": opErf, "erfc": opErfc,
	"sign": opSign, "heaviside": opHeaviside, "floor": opFloor,
}

var unaryValues = [...]func(float64) float64{
	opAbs: math.Abs, opSqrt: math.Sqrt, opExp: math.Exp, opLog: math.Log, opLog10: math.Log10,
	opSin: math.Sin, opCos: math.Cos, opTan: math.Tan, opAsin: math.Asin, opAcos: math.Acos, opAtan: math.Atan,
	opSinh: math.Sinh, opCosh: math.Cosh, opTanh: math.Tanh, opErf: math.Erf, opErfc: math.Erfc,
	opSign: sign, opFloor: math.Floor,
	opSech:      func(a float64) float64 { return 1 / math.Cosh(a) },
	opHeaviside: func(a float64) float64 { return (1 + sign(a)) / 2 },
}

func (o op) isLeaf() bool { return o < opAdd }
func (o op) isTerm() bool { return o >= opOutward && o <= opUnknown }
func (o op) jumps() bool  { return o >= opSign }

func (o op) arity() int {
	if o >= opAdd && o < opAbs {
		return 2
	}
	return 1
}

// value applies o to a, and to b if it takes two values.
func (o op) value(a, b float64) float64 {
	switch o {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opChain:
		if a == 0 && math.IsInf(b, 0) || b == 0 && math.IsInf(a, 0) {
			return 0
		}
		return a * b
	case opDiv:
		return a / b
	case opPow:
		return math.Pow(a, b)
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opAtan2:
		return math.Atan2(a, b)
	default:
		return unaryValues[o](a)
	}
}

// sign passes zero and NaN through.
func sign(a float64) float64 {
	if a == 0 || math.IsNaN(a) {
		return a
	}
	return math.Copysign(1, a)
}
