package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheReadmeProgramPrintsWhatItSays(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	program := regexp.MustCompile("(?s)```go(.*?)```").FindSubmatch(readme)[1]
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, program, 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", "run", path).CombinedOutput()
	if printed := strings.TrimSpace(string(output)); err != nil || printed == "" || !strings.Contains(string(program), "// "+printed) {
		t.Fatalf("%v: it printed %s", err, output)
	}
}
