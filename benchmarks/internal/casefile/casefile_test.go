package casefile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	spec  = `{"axes": ["x", "t"], "time": "t", "fields": ["u"], "equations": ["u_t = u_xx"], "noise": 0.5}`
	plain = "x,t,u\n1,2,3.5\n4,5,\n"
)

// write makes a folder of one case, with the given samples.
func write(t *testing.T, samples string) (root string) {
	root = t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "rod"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"rod/case.json": "\ufeff" + spec, "rod/samples.csv": samples, "rod/queries.csv": plain, "targets.json": `{"rod": {"predict": 0.1}}`,
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	for name, samples := range map[string]string{
		"plain":      plain,
		"Windows":    "\ufeffx,t,u\r\n1,2,3.5\r\n4,5,\r\n",
		"UTF-16":     "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"spaces":     " x , t , u \n 1 , 2 , 3.5 \n\n 4 , 5 , NaN",
		"reordered":  "u,sensor,t,x\n3.5,\"a, b\",2,1\n,c,5,4\n",
		"semicolons": "Readings;;\n;;\nx;t;u;\n1;2;35E-1;\n4;5;;\n;;;\n",
		"tabs":       "x\tt\tu\n1\t2\t3.5\n4\t5\t\n",
	} {
		c, err := Read(filepath.Join(write(t, samples), "rod"))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fmt.Sprint(c.Samples, c.Queries, c.Truth); got != "[{[1 2] [3.5] [] } {[4 5] [NaN] [] }] [1 2 4 5] [3.5 NaN]" {
			t.Errorf("%s: read %s", name, got)
		}
	}
}

func TestAFaultIsNamed(t *testing.T) {
	for samples, want := range map[string]string{
		"1,2,3\n":             "no line names the columns x, t, u",
		"x,t,u\n":             "no rows",
		"x,t,u,u\n1,2,3,4\n":  "two columns are named u",
		"x;t;u\n1;2;3,5\n":    `line 2: u is "3,5"`,
		"x,t,u\n1,2,3,5\n":    `line 2: "1,2,3,5" has 4 cells`,
		"x,t,u\n1,2,3\n1,2\n": `line 3: "1,2" has 2 cells`,
		"x,t,u\n1,,3\n":       "line 2: the coordinate t is missing",
		"x,t,u\n1,2,inf\n":    `line 2: u is "inf"`,
	} {
		if _, err := Read(filepath.Join(write(t, samples), "rod")); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "samples.csv") {
			t.Errorf("%q: error %v, want %q", samples, err, want)
		}
	}
}

func TestFindsCasesAndTheirTargets(t *testing.T) {
	root := write(t, plain)
	for _, folder := range []string{root, filepath.Join(root, "rod")} {
		found, err := Find(folder)
		if err != nil || len(found) != 1 {
			t.Fatalf("found %v in %s; error %v", found, folder, err)
		}
		if target, err := ReadTarget(found[0]); err != nil || target != (Target{Predict: 0.1}) {
			t.Errorf("the target is %v; error %v", target, err)
		}
	}
	if _, err := Find(t.TempDir()); err == nil {
		t.Error("an empty folder has cases")
	}
}
