package pipeline

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/testfiles"
)

func TestTheManualsProgramRunsOutsideTheModule(t *testing.T) {
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(testfiles.Root(), name)))) }
	program := regexp.MustCompile("(?s)```go\n(.*?)```").FindStringSubmatch(read("docs/library.md"))[1]
	if lines := strings.Count(program, "\n"); lines >= 30 {
		t.Errorf("the program has %d lines", lines)
	}
	const module = "github.com/tubular/tubular"
	manifest := strings.Replace(read("go.mod"), module, "example", 1) + "require " + module + " v0.0.0\nreplace " + module + " => " + testfiles.Root() + "\n"
	var points, others strings.Builder
	err := errors.Join(pointfile.Write(&points, ".csv", nil, ring(200, 1)), pointfile.Write(&others, ".csv", nil, ring(100, 2)))
	dir := t.TempDir()
	for name, text := range map[string]string{"main.go": program, "go.mod": manifest, "go.sum": read("go.sum"), "points.csv": points.String(), "others.csv": others.String()} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := exec.CommandContext(t.Context(), "go", "run", ".")
	run.Dir = must(dir, err)
	if output, err := run.CombinedOutput(); err != nil || !strings.HasPrefix(string(output), "[[") || !strings.Contains(string(output), "distance") {
		t.Errorf("%v: %s", err, output)
	}
}
