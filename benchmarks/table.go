package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// none fills a cell that has no figure.
const none = "–"

// table starts a Markdown table. Its rows are printed as they are measured.
func (b *bench) table(headings ...string) {
	_, _ = fmt.Fprintln(b.out)
	b.row(headings...)
	b.row(slices.Repeat([]string{"---"}, len(headings))...)
}

func (b *bench) row(cells ...string) {
	_, _ = fmt.Fprintln(b.out, "|", strings.Join(cells, " | "), "|")
}

func cell(format string, v float64) string {
	if math.IsNaN(v) {
		return none
	}
	return fmt.Sprintf(format, v)
}

func scientific(v float64) string {
	return strings.NewReplacer("e-0", "e-", "e+0", "e").Replace(cell("%.1e", v))
}

// rounded writes three digits, with no exponent.
func rounded(v float64) string {
	v, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", v), 64) // it parses whatever was printed
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// each writes the time for one of count things.
func each(d time.Duration, count int) string {
	if d == 0 {
		return none
	}
	value, units := float64(d)/float64(count), []string{"ns", "µs", "ms", "s"}
	for value >= 1000 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return rounded(value) + " " + units[0]
}

func (s score) String() string {
	if s.missing > 0 && !math.IsNaN(s.error) {
		return fmt.Sprintf("%s (%d unanswered)", scientific(s.error), s.missing)
	}
	return scientific(s.error)
}
