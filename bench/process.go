package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tubular/tubular/internal/testfiles"
)

// cost is what a whole process took.
type cost struct {
	seconds, megabytes, cpuSeconds float64
}

// runTubular runs bin/tubular with --json, and decodes what it prints into result, unless that is nil.
func runTubular(ctx context.Context, result any, args ...string) (cost, error) {
	return runProcess(ctx, result, filepath.Join(testfiles.Root(), "bin", "tubular"), append(args, "--json")...)
}

// runPeer runs a script of bench/peers, and decodes the JSON that it prints into result, unless that is nil.
func runPeer(ctx context.Context, result any, script string, args ...string) (cost, error) {
	return runProcess(ctx, result, peerProgram("python"), append([]string{peerScript(script)}, args...)...)
}

// peerProgram is in the environment that build.sh installs.
func peerProgram(name string) string { return filepath.Join(os.Getenv("TUBULAR_PEERS"), "bin", name) }

func peerScript(name string) string { return filepath.Join(testfiles.Root(), "bench", "peers", name) }

// runProcess goes through GNU time, because a direct child's peak memory would include this process's.
func runProcess(ctx context.Context, result any, program string, args ...string) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, peerProgram("time"), append([]string{"--format", "\n%M", program}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// These hold OpenBLAS to an old kernel, which would handicap the peers.
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "OPENBLAS_CORETYPE=") && !strings.HasPrefix(variable, "OPENBLAS_L2_SIZE=") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	// Scripts import pytubular from the checkout.
	root := testfiles.Root()
	cmd.Env = append(cmd.Env, "PYTHONPATH="+filepath.Join(root, "python"), "TUBULAR_PROGRAM="+filepath.Join(root, "bin", "tubular"))
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	seconds, messages := time.Since(began).Seconds(), strings.Fields(stderr.String())
	kilobytes, err := strconv.ParseFloat(messages[len(messages)-1], 64)
	if err == nil && result != nil {
		err = json.Unmarshal(stdout.Bytes(), result)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return cost{seconds, kilobytes / 1024, cpu.Seconds()}, err
}

// workFolder returns an ignored folder, kept between runs, for a benchmark's inputs and models.
func workFolder(name string) (string, error) {
	dir := filepath.Join(testfiles.Root(), ".cache", "bench", name)
	return dir, os.MkdirAll(dir, 0o777)
}
