// Package deploy holds the files for running the server behind nginx and on Kubernetes. Its tests
// hold them, the Dockerfile and the release archive to the program that ./build.sh has built.
package deploy

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

// built prepares a command of bin/tubular, with an empty environment.
func built(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	program := filepath.Join(testfiles.Root(), "bin", "tubular")
	if _, err := os.Stat(program); err != nil {
		t.Skip("there is no bin/tubular; run ./build.sh")
	}
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = []string{}, t.TempDir()
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// start runs a server until stop is called or the test ends. It must then exit cleanly on SIGTERM.
func start(t *testing.T, cmd *exec.Cmd) (stop func()) {
	t.Helper()
	var log bytes.Buffer
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		if cmd.ProcessState == nil {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			if err := cmd.Wait(); err != nil {
				t.Errorf("%s: %v\n%.2000s", cmd, err, &log)
			}
		}
	}
	t.Cleanup(stop)
	return stop
}

// A replica is a running `tubular serve`.
type replica struct {
	URL  string `json:"url"`
	stop func()
}

// startReplica runs a command line of `tubular serve`, on a free loopback port whatever that says.
func startReplica(t *testing.T, cmd *exec.Cmd) replica {
	t.Helper()
	cmd.Args = append(cmd.Args, "--addr", "127.0.0.1:0", "--json")
	printed, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	r := replica{stop: start(t, cmd)}
	if err := json.NewDecoder(printed).Decode(&r); err != nil {
		t.Fatalf("%s did not start: %v", cmd, err)
	}
	return r
}

// newRequest makes a GET, or a POST if there is a body. headers are names and values in turn.
func newRequest(url, body string, headers ...string) *http.Request {
	request, _ := http.NewRequest(http.MethodGet, url, strings.NewReader(body))
	if body != "" {
		request.Method = http.MethodPost
	}
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	return request
}

// fetch gives an answer's status and body, or 0 and the error.
func fetch(client *http.Client, url, body string, headers ...string) (int, string) {
	response, err := client.Do(newRequest(url, body, headers...))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(answer)
}
