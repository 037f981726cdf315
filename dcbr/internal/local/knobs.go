package local

import (
	"os"
	"strconv"
)

func env(k string, v float64) float64 {
	if s := os.Getenv(k); s != "" {
		v, _ = strconv.ParseFloat(s, 64)
	}
	return v
}

var K = struct {
	nugget, surplus, reach, fine, grade, pickLen, pickRad, pickCore, pickPow, shrink, slack, colR, colPow, doubt, fitIt, widest, noisyW, its, tol, step, lattice, virt, inflate, defect, gain, few, atS, debug, dens, most, crit, hard float64
}{env("NUG", 1e-12), env("SURPLUS", 3), env("REACH", 1.5), env("FINE", 0.04), env("GRADE", 0.15), env("PL", 1), env("PR", 0.7), env("PC", 0.4), env("PP", 12), env("SH", 0.85), env("SLACK", 1e-11), env("CR", 0.9), env("CP", 1), env("DOUBT", 0.5), env("FITIT", 4), env("WIDEST", 2.5), env("NW", 1), env("ITS", 4), env("TOL", 0.3), env("STEP", 0.2), env("LAT", 0.3), env("VIRT", 0.1), env("INFL", 1.5), env("DEFECT", 0), env("GAIN", 2), env("FEW", 1), env("ATS", 0.5), env("DEBUG", 0), env("DENS", 0), env("MOST", 3), env("CRIT", 0), env("HARD", 3e-5)}

func init() {
	for d := range shapes {
		n := strconv.Itoa(d + 1)
		s := &shapes[d]
		s.data, s.noisyData, s.between, s.leaf, s.fitted = int(env("K"+n, float64(s.data))), int(env("KN"+n, float64(s.noisyData))), int(env("NV"+n, float64(s.between))), int(env("LEAF"+n, float64(s.leaf))), int(env("FIT"+n, float64(s.fitted)))
	}
}


