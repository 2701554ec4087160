package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

// examplesIn lists the manual's examples in a language, pointed at a server.
func examplesIn(t *testing.T, manual []byte, language, url string) (examples []string) {
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		examples = append(examples, strings.ReplaceAll(block[1], "localhost:8080", strings.TrimPrefix(url, "http://")))
	}
	if len(examples) < 2 {
		t.Fatalf("found %d examples in %s", len(examples), language)
	}
	return examples
}

func mustRun(t *testing.T, program, example string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), program, "-c", example).CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v: %.2000s", example, err, output)
	}
	return string(output)
}

func TestTheManualsExamplesRun(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("there is no curl")
	}
	manual, err := os.ReadFile(filepath.Join(testfiles.Root(), "docs", "api.md"))
	if err != nil {
		t.Fatal(err)
	}
	settings := t.TempDir()
	if err := os.WriteFile(filepath.Join(settings, ".curlrc"), []byte("fail-with-body\nno-progress-meter\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CURL_HOME", settings)
	t.Setenv("no_proxy", "*")
	t.Chdir(t.TempDir())
	url := startServing(t).URL
	for line := range strings.Lines(strings.Join(examplesIn(t, manual, "sh", url), "")) {
		if arguments, ours := strings.CutPrefix(line, "tubular "); ours {
			runJSON[any](t, strings.Fields(arguments)...)
		} else {
			mustRun(t, "sh", line)
		}
	}
	t.Run("Python", func(t *testing.T) {
		python := os.Getenv("TUBULAR_PYTHON")
		if python == "" {
			t.Skip("TUBULAR_PYTHON names no Python with numpy and onnxruntime; ./build.sh test sets it")
		}
		for _, example := range examplesIn(t, manual, "python", url) {
			mustRun(t, python, example)
		}
	})
}
