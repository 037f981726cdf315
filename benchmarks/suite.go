package main

import (
	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
)

// suite scores every method on the cases in a folder.
func (b *bench) suite(folder, only string) error {
	folders, err := casefile.Find(folder)
	if err == nil {
		folders, err = selected(folders, casefile.Name, only)
	}
	if err != nil {
		return err
	}
	// All are read first, so that a faulty file is not found an hour into the run.
	cases, targets := make([]*casefile.Case, len(folders)), make([]casefile.Target, len(folders))
	for i, f := range folders {
		if cases[i], err = casefile.Read(f); err != nil {
			return err
		}
		if targets[i], err = casefile.ReadTarget(f); err != nil {
			return err
		}
	}

	b.table("Case", "Method", "Error", "Target", "Within 2 Std", "Std / error", "Setup", "A query", "In all")
	for i, whole := range cases {
		for _, m := range b.methods {
			c := whole.Every(m.stride)
			a := m.attempt(c)
			s := scoreOf(a.values, a.std, c.Truth, 0)
			target := map[string]float64{"Local": targets[i].Predict, "Refine": targets[i].Refine}[m.name]
			b.row(c.Name, m.name, s.String(), verdict(s, target), cell("%.0f%%", 100*s.coverage), cell("%.1f", s.caution),
				each(a.setup, 1), each(a.querying, c.Len()), each(a.setup+a.querying, 1))
		}
	}
	return nil
}

func verdict(s score, target float64) string {
	switch {
	case target == 0:
		return none
	case s.error <= target && s.missing == 0:
		return scientific(target) + " met"
	}
	return scientific(target) + " **missed**"
}
