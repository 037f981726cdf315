package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// rowsOf runs the command, and returns the cells under the heading of its first table.
func rowsOf(t *testing.T, arguments ...string) (rows [][]string) {
	t.Helper()
	var out strings.Builder
	if err := run(arguments, &out); err != nil {
		t.Fatal(err)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(out.String()), "\n\n")
	for _, line := range strings.Split(first, "\n")[2:] {
		rows = append(rows, strings.Split(strings.Trim(line, "| "), " | "))
	}
	return rows
}

func TestScore(t *testing.T) {
	nan := math.NaN()
	s := scoreOf([]float64{3.3, 4.4, nan, 9}, []float64{0.1, 0.8, nan, 1}, []float64{3, 4, 1, nan}, 0)
	if math.Abs(s.error-0.1) > 1e-12 || s.missing != 1 || s.coverage != 1.0/3 || math.Abs(s.caution-2) > 1e-12 {
		t.Errorf("the score is %#v", s)
	}
	if got := verdict(s, 0.5); !strings.Contains(got, "missed") {
		t.Errorf("with a query unanswered, the verdict is %q", got)
	}
}

func TestACaseIsScoredAgainstItsTarget(t *testing.T) {
	root, table := t.TempDir(), func(n int, offset float64) string {
		text := "u,x\n"
		for i := range n {
			x := (float64(i) + offset) / float64(n)
			text += fmt.Sprintf("%v,%v\n", math.Exp(x), x)
		}
		return text
	}
	if err := os.Mkdir(filepath.Join(root, "growth"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"growth/case.json":   `{"axes": ["x"], "fields": ["u"], "equations": ["u_x = u"]}`,
		"growth/samples.csv": table(20, 0), "growth/queries.csv": table(9, 0.3),
		"targets.json": `{"growth": {"predict": 1e-4, "refine": 1e-30}}`,
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for _, row := range rowsOf(t, "-cases", root, "-only", "gr*") {
		got = append(got, row[1]+": "+row[3])
	}
	if want := "Pairwise: –, Local: 1.0e-4 met, Refine: 1.0e-30 **missed**"; strings.Join(got, ", ") != want {
		t.Errorf("the verdicts are %q, want %s", got, want)
	}
}

func TestTheStudyScoresAndDraws(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates the fire")
	}
	folder := t.TempDir()
	rows := rowsOf(t, "-only", "rand100", "-methods", "pairwise", "-side", "8", "-every", "25", "-figures", folder)
	if miss, err := strconv.ParseFloat(rows[0][2], 64); err != nil || !(miss > 1e-4 && miss < 0.1) {
		t.Errorf("the row is %q", rows[0])
	}
	for _, name := range []string{"figure1.png", "figure5.png", "figure6.png"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for arguments, want := range map[string]string{
		"-methods locale":  `"locale" is none of Pairwise, Local`,
		"-methods network": "needs -python",
		"-only grid30":     `"grid30" is none of grid10`,
		"-every 2":         "must divide 25",
		"some/folder":      "with -cases",
	} {
		if err := run(strings.Fields(arguments), new(strings.Builder)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", arguments, err, want)
		}
	}
}
