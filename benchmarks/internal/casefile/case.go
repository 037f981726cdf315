package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dcbr-go/dcbr/dcbr"
	"github.com/dcbr-go/dcbr/pde"
)

// A Spec is what case.json holds.
type Spec struct {
	Axes      []string `json:"axes"`
	Time      string   `json:"time"`
	Fields    []string `json:"fields"`
	Equations []string `json:"equations"`
}

// System parses the equations.
func (s Spec) System() (*pde.System, error) {
	return pde.Parse(pde.Vars{Axes: s.Axes, Time: s.Time, Fields: s.Fields}, s.Equations...)
}

// A Case is some samples, and queries whose answers are known.
type Case struct {
	Name string
	Spec
	Samples []dcbr.Sample
	Queries []float64 // one point after another
	Truth   []float64 // the fields of one query after another; NaN where unknown

	// Grid, unless nil, is the same queries as the ticks of each axis, the first varying fastest.
	Grid [][]float64
}

// Len returns the number of queries.
func (c *Case) Len() int { return len(c.Queries) / len(c.Axes) }

// Every returns the case with only every nth query.
func (c Case) Every(n int) *Case {
	thin := func(all []float64, width int) (kept []float64) {
		for i := 0; i < len(all); i += n * width {
			kept = append(kept, all[i:i+width]...)
		}
		return kept
	}
	c.Queries, c.Truth, c.Grid = thin(c.Queries, len(c.Axes)), thin(c.Truth, len(c.Fields)), nil
	return &c
}

// AskGrid makes a grid the queries.
func (c *Case) AskGrid(grid ...[]float64) {
	count := 1
	for _, ticks := range grid {
		count *= len(ticks)
	}
	c.Grid, c.Queries = grid, nil
	for i := range count {
		for _, ticks := range grid {
			c.Queries, i = append(c.Queries, ticks[i%len(ticks)]), i/len(ticks)
		}
	}
}

const specFile = "case.json"

// Find returns the cases in a folder, or the folder itself if it is one.
func Find(folder string) (cases []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() == specFile {
			return []string{folder}, nil
		}
		path := filepath.Join(folder, entry.Name())
		if _, err := os.Stat(filepath.Join(path, specFile)); err == nil {
			cases = append(cases, path)
		}
	}
	if cases == nil {
		return nil, fmt.Errorf("there is no %s in %s, nor in any folder in it", specFile, folder)
	}
	return cases, nil
}

// Name returns the name of the case in a folder.
func Name(folder string) string {
	absolute, _ := filepath.Abs(folder) // without a working directory, the name is "."
	return filepath.Base(absolute)
}

// Read reads the case in a folder.
func Read(folder string) (*Case, error) {
	c, path := &Case{Name: Name(folder)}, filepath.Join(folder, specFile)
	if err := readJSON(path, &c.Spec); err != nil {
		return nil, err
	}
	if _, err := c.System(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	axes, columns := len(c.Axes), slices.Concat(c.Axes, c.Fields)
	samples, err := readTable(filepath.Join(folder, "samples.csv"), columns, axes)
	if err != nil {
		return nil, err
	}
	queries, err := readTable(filepath.Join(folder, "queries.csv"), columns, axes)
	if err != nil {
		return nil, err
	}
	for _, row := range samples {
		c.Samples = append(c.Samples, dcbr.Sample{At: row[:axes], Values: row[axes:]})
	}
	for _, row := range queries {
		c.Queries, c.Truth = append(c.Queries, row[:axes]...), append(c.Truth, row[axes:]...)
	}
	return c, nil
}

// A Target is the relative error to aim for before and after Refine, or 0 for none.
type Target struct{ Predict, Refine float64 }

// ReadTarget returns the target of the case in a folder.
func ReadTarget(folder string) (Target, error) {
	var targets map[string]Target
	if err := readJSON(filepath.Join(folder, "..", "targets.json"), &targets); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Target{}, err
	}
	return targets[Name(folder)], nil
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return data, err
}

func readJSON(path string, into any) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
