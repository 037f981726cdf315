package dcbr_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dcbr-go/dcbr/dcbr"
)

// offsetSamples returns samples of a scene, all too high by the same amount.
func offsetSamples(s scene, count int, by float64) []dcbr.Sample {
	samples := s.scatter(count, 0, 5)
	for i := range samples {
		samples[i].Values[0] += by
		samples[i].Source = "offset"
	}
	return samples
}

func TestRefinedModelHonoursLaterSamples(t *testing.T) {
	s := coolingScene("0.1")
	m := s.model(t, dcbr.Options{}, s.scatter(150, 0, 1)...)
	cold := refined(t, m)
	if err := m.Add(s.scatter(20, 0, 2)...); err != nil {
		t.Fatal(err)
	}
	s.expect(t, m, 1e-7)
	if warm := refined(t, m); warm.Rounds >= cold.Rounds {
		t.Errorf("a warm start took %d rounds, and a cold one %d", warm.Rounds, cold.Rounds)
	}

	corner := s
	corner.box = spanning(0.1, 0.2, 0.1, 0.2)
	news := offsetSamples(corner, 60, 0.05)
	if err := m.Add(news...); err != nil {
		t.Fatal(err)
	}
	x, far := []float64{0.15, 0.15}, []float64{0.8, 0.8}
	expectAt(t, m, s.truth(x)[0]+0.05, 0.02, x...)
	expectAt(t, m, s.truth(far)[0], 1e-8, far...)
}

func TestRefineHonoursChangesMadeMeanwhile(t *testing.T) {
	s := coolingScene("0.1")
	corner := s
	corner.box = spanning(0.1, 0.2, 0.1, 0.2)
	var m *dcbr.Model
	m = s.model(t, dcbr.Options{Progress: func(p dcbr.Progress) {
		if p.Done == 1 {
			if err := m.Add(offsetSamples(corner, 60, 0.05)...); err != nil {
				t.Error(err)
			}
		}
	}}, s.scatter(150, 0, 1)...)
	refined(t, m)
	x := []float64{0.15, 0.15}
	expectAt(t, m, s.truth(x)[0]+0.05, 0.02, x...)
}

func TestRefinedResultsGoWithWhatTheyRestOn(t *testing.T) {
	s := coolingScene("k")
	var doubled atomic.Int32
	s.vars.Funcs = map[string]func([]float64) float64{"k": func([]float64) float64 { return 0.1 * float64(1+doubled.Load()) }}
	samples, x := s.scatter(60, 0, 1), []float64{0.4, 0.6}
	agreeWithFresh := func(m *dcbr.Model, samples []dcbr.Sample) {
		t.Helper()
		p, err := s.model(t, dcbr.Options{}, samples...).Predict(x)
		if err != nil {
			t.Fatal(err)
		}
		expectAt(t, m, p.Values[0], 1e-12, x...)
	}

	m := s.model(t, dcbr.Options{}, samples...)
	refined(t, m)
	if _, err := m.Remove(func(s dcbr.Sample) bool { return s.At[0] == samples[0].At[0] }); err != nil {
		t.Fatal(err)
	}
	agreeWithFresh(m, samples[1:])

	m = s.model(t, dcbr.Options{}, samples...)
	refined(t, m)
	if _, err := m.Forget(0.2); err != nil {
		t.Fatal(err)
	}
	expectAt(t, m, s.truth(x)[0], 1e-8, x...)
	if _, err := m.Predict([]float64{0.4, 0.1}); !errors.Is(err, dcbr.ErrOutOfReach) {
		t.Errorf("before the cut: got %v", err)
	}

	m = s.model(t, dcbr.Options{}, samples...)
	refined(t, m)
	doubled.Store(1)
	if err := m.Invalidate(0); err != nil {
		t.Fatal(err)
	}
	agreeWithFresh(m, samples)
}

func TestRefineAmongOtherCalls(t *testing.T) {
	s := coolingScene("k")
	s.vars.Unknown = map[string]float64{"k": 1}
	m := s.model(t, dcbr.Options{}, s.scatter(60, 0, 1)...)
	var group sync.WaitGroup
	for worker := range 3 {
		group.Go(func() {
			expectAt(t, m, 0.610498, 1e-3, 0.5, 0.5)
			_, forgetting := m.Forget(0.01 * float64(worker))
			_, refining := m.Refine(t.Context())
			if err := errors.Join(forgetting, refining, m.Add(s.scatter(5, 0, uint64(10+worker))...)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	expectAt(t, m, 0.610498, 1e-6, 0.5, 0.5)
}
