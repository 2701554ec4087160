package site_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

type object = map[string]any

// A command is one of WebDriver's, by its name in Firefox's Marionette and by its path in the standard.
type command struct{ name, path string }

var (
	navigate       = command{"WebDriver:Navigate", "url"}
	execute        = command{"WebDriver:ExecuteScript", "execute/sync"}
	takeScreenshot = command{"WebDriver:TakeScreenshot", "screenshot"}
	setTimeouts    = command{"WebDriver:SetTimeouts", "timeouts"}
)

// A driver sends a command to a browser, and returns the value of its answer.
type driver func(command, object) (json.RawMessage, error)

// launch starts a program with a home of its own, and ends it and its children with the test. It skips the test if there is none.
func launch(t *testing.T, home string, environment []string, name string, args ...string) io.Reader {
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
	program := exec.CommandContext(t.Context(), name, args...)
	program.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8"}, environment...)
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGKILL) }
	out, err := program.StdoutPipe()
	if err == nil {
		err = program.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = program.Wait() })
	return out
}

// eventually tries until there is no error.
func eventually(t *testing.T, try func() error) {
	t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// firefoxPreferences take the port of a proxy that refuses everything, which keeps Firefox's own requests off the network.
const firefoxPreferences = `user_pref("marionette.port", 0);
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", %[1]d);
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", %[1]d);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.trr.mode", 5);
user_pref("network.dns.disabled", true);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("ui.prefersReducedMotion", 1);
`

// startFirefox speaks Marionette, since Debian has no geckodriver.
func startFirefox(t *testing.T) driver {
	profile, proxy := t.TempDir(), httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	preferences := fmt.Appendf(nil, firefoxPreferences, proxy.Listener.Addr().(*net.TCPAddr).Port)
	if err := os.WriteFile(filepath.Join(profile, "user.js"), preferences, 0o666); err != nil {
		t.Fatal(err)
	}
	launch(t, profile, nil, "firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile)
	var connection net.Conn
	eventually(t, func() error {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if err == nil {
			connection, err = new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return err
	})
	t.Cleanup(func() { _ = connection.Close() })
	answers := bufio.NewReader(connection)
	send := func(c command, parameters object) (json.RawMessage, error) {
		message, _ := json.Marshal([]any{0, 1, c.name, parameters})
		if _, err := fmt.Fprintf(connection, "%d:%s", len(message), message); err != nil {
			return nil, err
		}
		var failure any
		var result struct{ Value json.RawMessage }
		if err := readMarionette(answers, &[]any{nil, nil, &failure, &result}); err != nil || failure == nil {
			return result.Value, err
		}
		return nil, fmt.Errorf("%s: %v", c.name, failure)
	}
	if err := readMarionette(answers, new(object)); err != nil {
		t.Fatal(err)
	}
	if _, err := send(command{name: "WebDriver:NewSession"}, object{}); err != nil {
		t.Fatal(err)
	}
	return send
}

// readMarionette reads a length, a colon, and that much JSON.
func readMarionette(from *bufio.Reader, into any) error {
	var length int
	if _, err := fmt.Fscanf(from, "%d:", &length); err != nil {
		return err
	}
	message := make([]byte, length)
	if _, err := io.ReadFull(from, message); err != nil {
		return err
	}
	return json.Unmarshal(message, into)
}

// startWebKit drives WebKitGTK's MiniBrowser, which needs a display.
func startWebKit(t *testing.T) driver {
	home := t.TempDir()
	var display int
	if _, err := fmt.Fscan(launch(t, home, nil, "Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24"), &display); err != nil {
		t.Fatal("Xvfb gave no display:", err)
	}
	// The driver cannot choose a port itself, so it gets one that was free a moment ago.
	free := httptest.NewServer(nil)
	free.Close()
	environment := []string{fmt.Sprint("DISPLAY=:", display), "WEBKIT_DISABLE_COMPOSITING_MODE=1", "NO_AT_BRIDGE=1"}
	launch(t, home, environment, "WebKitWebDriver", fmt.Sprint("--port=", free.Listener.Addr().(*net.TCPAddr).Port))
	var session struct{ SessionID string }
	eventually(t, func() error {
		value, err := sendCommand(t, free.URL+"/session", object{"capabilities": object{}})
		return errors.Join(err, json.Unmarshal(value, &session))
	})
	return func(c command, parameters object) (json.RawMessage, error) {
		return sendCommand(t, free.URL+"/session/"+session.SessionID+"/"+c.path, parameters)
	}
}

func sendCommand(t *testing.T, address string, parameters object) (json.RawMessage, error) {
	method, body := http.MethodGet, []byte(nil)
	if parameters != nil {
		method = http.MethodPost
		body, _ = json.Marshal(parameters)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode == http.StatusOK {
		return answer.Value, err
	}
	return nil, fmt.Errorf("%s: %s", address, answer.Value)
}
