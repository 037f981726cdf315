package coupled

// On a grid whose points lie on each other's characteristics, the samples predict each other ever better as
// the tiles shrink, and say nothing of what lies between. The fitted prior then confirms itself there, so
// the standard errors fall in every round while the errors stay.

// blindness returns how many times more uncertain the region usually is in a round than its checks are.
func (s *solve) blindness(a *assessment, checks []check) float64 {
	var tested, all []float64
	for _, c := range checks {
		tested = append(tested, c.spread/s.columns[c.column].scale)
	}
	for _, patch := range a.std {
		for k, c := range s.columns {
			for i := 0; c.measured && i < len(patch[k]); i++ {
				all = append(all, patch[k][i]/c.scale)
			}
		}
	}
	if len(tested) < leastReadings || all == nil {
		return 1
	}
	usual := quantile(all, 0.5)
	s.widestStd = max(s.widestStd, usual)
	return usual / max(quantile(tested, 0.5), roundingResidual)
}

// allowForBlindness widens the standard errors of the best round, but not far beyond those of the first,
// whose prior was not fitted.
func (s *solve) allowForBlindness() {
	const harmless, beyond = 20, 3 // ratios of standard errors
	s.best.widen(s.best.blindness/harmless/s.best.inflation, beyond*s.widestStd)
}
