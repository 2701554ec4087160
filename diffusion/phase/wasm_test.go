//go:build !js

package phase

import (
	"os"
	"os/exec"
	"testing"
)

func TestBuildsAsWASM(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", ".")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
