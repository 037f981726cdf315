package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/dcbr-go/dcbr/benchmarks/internal/casefile"
)

//go:embed peers/*.py
var scripts embed.FS

// peers runs the Python scripts. Each reads a request and writes a reply, in JSON.
type peers struct {
	python   string
	training time.Duration
}

type request struct {
	casefile.Spec
	Points  []float64 `json:"points"`
	Values  []float64 `json:"values"`
	Queries []float64 `json:"queries"`
	Truth   []float64 `json:"truth,omitempty"`   // for a peer that is tuned on the answers
	Seconds float64   `json:"seconds,omitempty"` // for one that trains
}

type reply struct {
	Values          []float64
	Setup, Querying float64 // in seconds
}

func (p *peers) clarabel(c *casefile.Case) (answer, error) { return p.ask("paper.py", c, request{}) }
func (p *peers) rbf(c *casefile.Case) (answer, error)      { return p.ask("rbf.py", c, request{}) }

func (p *peers) tunedRBF(c *casefile.Case) (answer, error) {
	return p.ask("rbf.py", c, request{Truth: c.Truth})
}

func (p *peers) network(c *casefile.Case) (answer, error) {
	return p.ask("network.py", c, request{Seconds: p.training.Seconds()})
}

func (p *peers) ask(script string, c *casefile.Case, r request) (answer, error) {
	r.Spec, r.Queries = c.Spec, c.Queries
	for _, s := range c.Samples {
		r.Points, r.Values = append(r.Points, s.At...), append(r.Values, s.Values...)
	}
	input, err := json.Marshal(r)
	if err != nil {
		return answer{}, fmt.Errorf("the peers take no gaps: %w", err)
	}
	output, err := p.execute(script, input)
	if err != nil {
		return answer{}, err
	}
	var got reply
	if err := json.Unmarshal(output, &got); err != nil {
		return answer{}, fmt.Errorf("the reply of %s: %w", script, err)
	}
	if len(got.Values) != len(c.Truth) {
		return answer{}, fmt.Errorf("%s gave %d values, not %d", script, len(got.Values), len(c.Truth))
	}
	return answer{values: got.Values, setup: fromSeconds(got.Setup), querying: fromSeconds(got.Querying)}, nil
}

func fromSeconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// execute runs a script on one thread.
func (p *peers) execute(script string, input []byte) ([]byte, error) {
	folder, err := os.MkdirTemp("", "dcbr-peers")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if err := os.CopyFS(folder, scripts); err != nil {
		return nil, err
	}
	var complaint strings.Builder
	command := exec.Command(p.python, "-B", filepath.Join(folder, "peers", script))
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "RAYON_NUM_THREADS=1")
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaint
	output, err := command.Output()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(complaint.String()), "\n")
		return nil, fmt.Errorf("%s: %w: %s", script, err, lines[len(lines)-1])
	}
	return output, nil
}
