package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// runJSON runs a command line that must succeed, and decodes what it prints under --json.
func runJSON[Result any](t *testing.T, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), append(args, "--json"), strings.NewReader(""), &stdout, &stderr); status != 0 {
		t.Fatalf("tubular %s: status %d: %s", strings.Join(args, " "), status, &stderr)
	}
	var result Result
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
		t.Fatalf("tubular %s printed %q: %v", strings.Join(args, " "), &stdout, err)
	}
	return result
}

// mustFail runs a command line that must fail with a last line that holds want.
func mustFail(t *testing.T, want string, args ...string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	if status == 0 || !strings.Contains(lines[len(lines)-1], want) {
		t.Errorf("tubular %s: status %d, error %q; want a failure that mentions %q", strings.Join(args, " "), status, &stderr, want)
	}
}

func TestUnknownFlagPointsToHelp(t *testing.T) {
	mustFail(t, "--help", "--nonsense")
}
