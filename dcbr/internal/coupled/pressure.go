package coupled

// Without samples, a residual that is far above every series' tail is not the mesh's fault, and a
// split would only spread it more thinly. Either the prior has damped the solution away, or there
// is none. Tighter rows tell which.

const (
	// pressureStep is the factor on the levels in each such round, and mostPressure that on them in all.
	pressureStep, mostPressure = 1e-3, 1e-9
	// contradiction is the residual, left under pressure, that shows no solution was found.
	contradiction = 1e-4
)

// blocked reports whether something other than the mesh or rounding keeps up a round's residual.
func (s *solve) blocked(latest *Solution) bool {
	const far, rounding = 1e3, 1e-9
	tail, residual := s.worst()
	return len(s.readings) == 0 && latest.Residual > max(s.tolerance, rounding) && residual > far*tail
}

// contradicted reports whether a run that ended so has found no solution.
func (s *solve) contradicted(stop Stop) bool {
	return stop == Stalled && s.pressure < 1 && s.best.Residual > contradiction
}

// unmet reports whether laws alone leave the best round as unsure as its fields are large.
func (s *solve) unmet() bool {
	const gross, unsure = 0.1, 0.5
	return len(s.readings) == 0 && s.best.Residual > gross && s.best.Estimate > unsure
}

// repudiate makes a solution determine nothing.
func (s *Solution) repudiate() {
	for _, t := range s.tiles {
		t.Limit, t.Floating = make([]float64, len(t.Limit)), nil
	}
	s.Estimate, s.loose, s.sequel = max(s.Estimate, 1), true, nil
}
