package casefile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// readTable returns the named columns of a CSV file, of which the first few are
// coordinates. The header is the first line that names them all, in any order and
// among any others. It also shows which separator the file uses.
func readTable(path string, columns []string, coordinates int) (rows [][]float64, err error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	for _, separator := range ",;\t" {
		t := table{Reader: csv.NewReader(bytes.NewReader(text)), columns: columns, coordinates: coordinates}
		t.Comma, t.FieldsPerRecord, t.LazyQuotes = separator, -1, true
		if !t.findHeader() {
			continue
		}
		if rows, err = t.rows(); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return rows, nil
	}
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return nil, fmt.Errorf("%s: no line names the columns %s, as %s spells them, between commas, semicolons or tabs; the first is %.60q",
		path, strings.Join(columns, ", "), specFile, first)
}

type table struct {
	*csv.Reader
	columns     []string
	coordinates int
	header      []string
}

// next returns the cells of the next line that is not blank.
func (t *table) next() ([]string, error) {
	for {
		cells, err := t.Read()
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if err != nil || !blank(cells) {
			return cells, err
		}
	}
}

func blank(cells []string) bool { return strings.Join(cells, "") == "" }

func (t *table) findHeader() bool {
	for {
		cells, err := t.next()
		if err != nil {
			return false
		}
		if !slices.ContainsFunc(t.columns, func(name string) bool { return !slices.Contains(cells, name) }) {
			for t.header = cells; t.header[len(t.header)-1] == ""; {
				t.header = t.header[:len(t.header)-1]
			}
			return true
		}
	}
}

func (t *table) rows() (rows [][]float64, err error) {
	for _, name := range t.columns {
		if slices.Contains(t.header[slices.Index(t.header, name)+1:], name) {
			return nil, fmt.Errorf("two columns are named %s", name)
		}
	}
	for {
		cells, err := t.next()
		switch {
		case errors.Is(err, io.EOF) && rows == nil:
			return nil, errors.New("there are no rows under the header")
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, err
		}
		row, err := t.parse(cells)
		if err != nil {
			line, _ := t.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		rows = append(rows, row)
	}
}

func (t *table) parse(cells []string) ([]float64, error) {
	if len(cells) < len(t.header) || !blank(cells[len(t.header):]) {
		return nil, fmt.Errorf("%.60q has %d cells, and the header %d", strings.Join(cells, string(t.Comma)), len(cells), len(t.header))
	}
	row := make([]float64, len(t.columns))
	for c, name := range t.columns {
		cell := cells[slices.Index(t.header, name)]
		value, err := strconv.ParseFloat(cell, 64)
		switch gap := cell == "" || math.IsNaN(value); {
		case gap && c < t.coordinates:
			return nil, fmt.Errorf("the coordinate %s is missing", name)
		case gap:
			value = math.NaN()
		case err != nil || math.IsInf(value, 0):
			return nil, fmt.Errorf("%s is %q; write a finite number such as -1234.5 or 1.2e-3, or nothing for a gap in a field", name, cell)
		}
		row[c] = value
	}
	return row, nil
}
