package site_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

// desk is a tab on the Measure view, beside a folder with the user's files and the real command.
type desk struct {
	page
	dir string
}

// programs is the folder of the command, which is linked once for all tests.
var programs string

var buildCommand = sync.OnceValue(func() error {
	build := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", programs, "./cmd/tubular")
	build.Dir, build.Stderr = testfiles.Root(), os.Stderr
	return build.Run()
})

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "tubular"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(programs) }()
	m.Run()
}

func newDesk(p page) desk {
	p.must(buildCommand())
	return desk{p, p.TempDir()}
}

func (d desk) step(name string, run func(desk)) {
	d.page.step(name, func(p page) { run(desk{p, d.dir}) })
}

func (d desk) write(name string, content []byte) string {
	path := filepath.Join(d.dir, name)
	d.must(os.WriteFile(path, content, 0o666))
	return path
}

func (d desk) read(name string) []byte {
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	d.must(err)
	return content
}

// shell runs lines in the folder, and returns what they print.
func (d desk) shell(lines string) []byte {
	d.Helper()
	shell := exec.CommandContext(d.Context(), "sh", "-ec", lines)
	shell.Dir, shell.Env = d.dir, append(os.Environ(), "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	var complaints strings.Builder
	shell.Stderr = &complaints
	out, err := shell.Output()
	if err != nil {
		d.Fatalf("%s: %v\n%s", lines, err, &complaints)
	}
	return out
}

// matchesCommand runs the command line that a part of the view shows, with more flags, and compares its
// JSON with that which the part exports.
func (d desk) matchesCommand(part, flags string) {
	d.Helper()
	lines := d.value(`document.querySelector("#` + part + `-command code").textContent`)
	d.shell(lines + " " + flags + " --json > printed.json")
	var exported, printed any
	d.must(json.Unmarshal(d.download("#"+part+"-exports [data-format=json]"), &exported))
	d.must(json.Unmarshal(d.read("printed.json"), &printed))
	if where := difference(exported, printed); where != "" {
		d.Errorf("the page differs from\n%s\nat %s", lines, where)
	}
}

// difference names the first value of the page's that the command does not have, to within rounding error.
func difference(page, command any) string {
	switch page := page.(type) {
	case map[string]any:
		other, _ := command.(map[string]any)
		for key, value := range page {
			// The page does not follow particles in reverse, and on a plateau rounding error picks the witness.
			if where := difference(value, other[key]); where != "" && key != "reverse" && key != "witness" {
				return "." + key + where
			}
		}
		return ""
	case []any:
		other, _ := command.([]any)
		if len(page) != len(other) {
			return fmt.Sprintf(": %d items against %d", len(page), len(other))
		}
		for i := range page {
			if where := difference(page[i], other[i]); where != "" {
				return fmt.Sprintf("[%d]%s", i, where)
			}
		}
		return ""
	case float64:
		if other, ok := command.(float64); ok && math.Abs(page-other) <= 1e-4*math.Abs(other)+1e-9 {
			return ""
		}
	default:
		if page == command {
			return ""
		}
	}
	return fmt.Sprintf(": %v against %v", page, command)
}
