//go:build !js

package equation_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEquationsRunAsWASM(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("running WASM needs node")
	}
	output := func(env []string, name string, args ...string) string {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Env, command.Stderr = env, t.Output()
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	binary := filepath.Join(t.TempDir(), "test.wasm")
	output(append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0"), "go", "test", "-c", "-vet=off", "-o", binary)
	loader := filepath.Join(output(nil, "go", "env", "GOROOT"), "lib", "wasm", "wasm_exec_node.js")
	// The loader has room for only a few kilobytes of environment.
	if got := output([]string{}, node, loader, binary, "-test.v", "-test.run=Example"); !strings.Contains(got, "PASS: ExampleSystem_Search") {
		t.Errorf("the examples did not run:\n%s", got)
	}
}
