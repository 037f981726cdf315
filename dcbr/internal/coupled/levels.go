package coupled

import "math"

// A patch's level is the error that its rows are expected to have, in scales of the
// fields. Levels follow the residuals down from round to round.
const (
	// firstLevel is the level before any solve, and leastLevel the floor that rounding sets.
	firstLevel, leastLevel = 1e-4, 1e-15
	// exactLevel is the first where linear laws are all there is. A looser one lets the prior damp
	// what they hold only weakly, such as the bending of a beam.
	exactLevel = 1e-7
	// tightness is the level relative to the typical residual. Rows that ask for a
	// little more than they get keep the prior from taking the slack.
	tightness = 0.1
	// noiseLevel is the least level relative to the noise: tighter equations would
	// change nothing but the conditioning. Conditions leave the samples less to decide, so it is lower with those,
	// unless there are unknown coefficients, which a coarse mesh would then bias.
	noiseLevel, conditionedNoiseLevel = 2e-3, 6e-5
	// A patch's level follows its own residual only by the power followed, between these
	// ratios to the typical one. A front that set its own level would never be resolved.
	followed, leastRatio, greatestRatio = 0.25, 0.01, 1e3
	// dynamicRange is the least level relative to a patch's own uncertainty. The normal
	// equations square it, and must still see the prior.
	dynamicRange = 1e-6
)

// typicalResidual returns the root mean square of the residual over the mesh.
func (s *solve) typicalResidual() float64 {
	sum, total := 0.0, 0.0
	for _, p := range s.patches {
		share := s.share(p.cell)
		sum, total = sum+share*square(p.residual), total+share
	}
	return math.Sqrt(sum / total)
}

func (s *solve) setLevels() {
	level := max(s.pressure*tightness*s.typicalResidual(), leastLevel)
	share := noiseLevel
	if len(s.conditions) > 0 && len(s.unknowns) == 0 {
		share = conditionedNoiseLevel
	}
	for _, c := range s.columns {
		if c.measured {
			level = max(level, share*c.noise/c.scale)
		}
	}
	for _, p := range s.patches {
		variance := 0.0
		for j, v := range p.variance {
			variance += v * s.meanSquares[j%s.basis.Len()]
		}
		ratio := min(max(s.pressure*tightness*p.residual/level, leastRatio), greatestRatio)
		p.level = max(level*math.Pow(ratio, followed), dynamicRange*math.Sqrt(variance))
	}
}
