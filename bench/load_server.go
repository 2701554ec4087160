package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tubular/tubular/internal/testfiles"
)

// A server is a process that listens on loopback, and has printed its address as JSON.
type server struct {
	URL string
	cmd *exec.Cmd
}

// startTubular serves the ready-trained models, and those in dir unless that is empty.
// Its log, a line for each request, is written and thrown away.
func startTubular(ctx context.Context, dir string) (*server, error) {
	empty, err := workFolder("no-models")
	if err != nil {
		return nil, err
	}
	return startServer(ctx, nil, filepath.Join(testfiles.Root(), "bin", "tubular"), "serve", "--addr", "127.0.0.1:0", "--models", cmp.Or(dir, empty), "--json")
}

func startFastAPI(ctx context.Context, model string) (*server, error) {
	return startServer(ctx, os.Stderr, peerProgram("python"), peerScript("server.py"), readyFolder(model))
}

func startServer(ctx context.Context, log io.Writer, program string, args ...string) (*server, error) {
	s := &server{cmd: exec.CommandContext(ctx, program, args...)}
	s.cmd.Stderr = log
	stdout, err := s.cmd.StdoutPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	if err := json.NewDecoder(stdout).Decode(s); err != nil {
		return nil, fmt.Errorf("%s did not start: %w", s.cmd, cmp.Or(s.stop(), err))
	}
	return s, nil
}

// stop asks the server to end, and reports how it did.
func (s *server) stop() error {
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	return s.cmd.Wait()
}

func (s *server) dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(s.URL, "http://"))
}
