package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// pinnedPython installs the peers that the named file pins, once, in an environment under dir
// that also sees the others' packages. It returns that environment's Python.
func pinnedPython(ctx context.Context, dir, name string) (string, error) {
	requirements := peerScript(name)
	pins, err := os.ReadFile(requirements)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(append(pins, peerProgram("python")...))
	environment := filepath.Join(dir, fmt.Sprintf("python-%x", sum[:4]))
	python, complete := filepath.Join(environment, "bin", "python"), filepath.Join(environment, ".complete")
	if modified(complete) > 0 {
		return python, nil
	}
	fmt.Fprintln(os.Stderr, "installing the peers")
	_, err = runProcess(ctx, nil, peerProgram("python"), "-m", "venv", "--clear", "--system-site-packages", "--without-pip", environment)
	if err != nil {
		return "", err
	}
	_, err = runProcess(ctx, nil, python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "-r", requirements)
	if err != nil {
		return "", err
	}
	return python, os.WriteFile(complete, nil, 0o666)
}
