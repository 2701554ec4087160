package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/tubular/tubular/internal/testfiles"
)

// cost is what a whole process took.
type cost struct {
	seconds, megabytes float64
}

// runTubular runs bin/tubular with --json, and decodes what it prints into result, unless that is nil.
func runTubular(ctx context.Context, result any, args ...string) (cost, error) {
	return runProcess(ctx, result, filepath.Join(testfiles.Root(), "bin", "tubular"), append(args, "--json")...)
}

// runPeer runs a script of bench/peers, and decodes the JSON that it prints into result, unless that is nil.
func runPeer(ctx context.Context, result any, script string, args ...string) (cost, error) {
	return runProcess(ctx, result, peerPython(), append([]string{peerScript(script)}, args...)...)
}

// peerPython is in the environment that build.sh installs.
func peerPython() string { return filepath.Join(os.Getenv("TUBULAR_PEERS"), "bin", "python") }

func peerScript(name string) string { return filepath.Join(testfiles.Root(), "bench", "peers", name) }

func runProcess(ctx context.Context, result any, program string, args ...string) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// These hold OpenBLAS to an old kernel, which would handicap the peers.
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "OPENBLAS_CORETYPE=") && !strings.HasPrefix(variable, "OPENBLAS_L2_SIZE=") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	forgetOwnPeak()
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	spent := cost{seconds: time.Since(began).Seconds(), megabytes: float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
	if runtime.GOOS == "darwin" {
		spent.megabytes /= 1024 // macOS counts bytes where Linux counts kilobytes.
	}
	if result == nil {
		return spent, nil
	}
	return spent, json.Unmarshal(stdout.Bytes(), result)
}

// workFolder returns an ignored folder, kept between runs, for a benchmark's inputs and models.
func workFolder(name string) (string, error) {
	dir := filepath.Join(testfiles.Root(), ".cache", "bench", name)
	return dir, os.MkdirAll(dir, 0o777)
}
