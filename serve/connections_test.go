package serve

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// pipes is a listener in memory, so that a test can run on synctest's clock.
type pipes chan net.Conn

func (l pipes) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipes) Close() error   { close(l); return nil }
func (l pipes) Addr() net.Addr { return &net.TCPAddr{} }

// send opens a connection and writes the start of a request to it.
func (l pipes) send(t *testing.T, text string) net.Conn {
	client, server := net.Pipe()
	t.Cleanup(func() { client.Close() })
	l <- server
	_, _ = io.WriteString(client, text)
	synctest.Wait()
	return client
}

// servePipes serves until stop is called or the test ends.
func servePipes(t *testing.T, s *Server) (listener pipes, stop func(), stopped <-chan error) {
	ctx, stop := context.WithCancel(t.Context())
	listener, result := make(pipes), make(chan error, 1)
	go func() { result <- s.Serve(ctx, listener); close(result) }()
	t.Cleanup(func() {
		if err := <-result; err != nil {
			t.Error(err)
		}
	})
	return listener, stop, result
}

// statusOn reads an answer, and gives 0 if the connection was closed instead.
func statusOn(conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

const probe = "GET /readyz HTTP/1.1\r\nHost: localhost\r\n\r\n"

func uploadHeaders() string {
	return fmt.Sprintf("POST /v1/radius HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", len(circle()))
}

func TestSlowSendersAreCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, _, _ := servePipes(t, newServer(t, nil))
		began := time.Now()
		headers, body := listener.send(t, "GET / HTTP/1.1\r\n"), listener.send(t, uploadHeaders())
		if status := statusOn(headers); status != 0 || time.Since(began) != headerTimeout {
			t.Errorf("unfinished headers got %d after %v", status, time.Since(began))
		}
		if status := statusOn(body); status != http.StatusRequestTimeout {
			t.Errorf("an unsent body got %d", status)
		}
	})
}

func TestARefusalReachesAClientThatSendsAllBeforeItReads(t *testing.T) {
	s := newServer(t, allowing(Access{Token: "sesame"}))
	listener, stopped := must(Access{}.Listen("127.0.0.1:0")), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { stopped <- s.Serve(ctx, listener) }()
	long := strings.Repeat("x", 16<<20)
	for _, rest := range []string{
		fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(long), long),
		fmt.Sprintf("Connection: close\r\nContent-Length: %d\r\n\r\n%s", len(long), long),
		fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(long), long),
		fmt.Sprintf("Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(long)),
	} {
		conn := must(net.Dial("tcp", listener.Addr().String()))
		_, err := io.WriteString(conn, "POST /v1/radius HTTP/1.1\r\nHost: localhost\r\n"+rest)
		if status := statusOn(conn); err != nil || status != http.StatusUnauthorized {
			t.Errorf("%.50q: status %d after %v", rest, status, err)
		}
		conn.Close()
	}
	if stop(); <-stopped != nil {
		t.Error("the server did not stop well")
	}
}

func TestARefusedBodyIsNotAwaitedForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(t, nil)
		listener, _, _ := servePipes(t, s)
		began := time.Now()
		status := statusOn(listener.send(t, "POST /v1/radius HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n"))
		if status != http.StatusRequestEntityTooLarge || time.Since(began) > 0 {
			t.Errorf("status %d after %v", status, time.Since(began))
		}
		if time.Sleep(lingerTime + time.Second); s.connections.count() != 0 {
			t.Error("the connection is still open")
		}
	})
}

func TestAReaderMustKeepPace(t *testing.T) {
	for bytesASecond, keeps := range map[int]bool{pacedBytes / 30: true, pacedBytes / 120: false} {
		synctest.Test(t, func(t *testing.T) {
			client, server := net.Pipe()
			go func() {
				for err := error(nil); err == nil; _, err = client.Read(make([]byte, bytesASecond)) {
					time.Sleep(time.Second)
				}
			}()
			conn := &pacedConn{Conn: server, patience: time.Minute}
			_, err := io.Copy(conn, io.LimitReader(strings.NewReader(strings.Repeat("x", 4*pacedBytes)), 4*pacedBytes))
			if (err == nil) != keeps {
				t.Errorf("at %d bytes a second: %v", bytesASecond, err)
			}
			conn.Close()
			time.Sleep(time.Minute)
		})
	}
}

func TestAFloodOfConnectionsDisplacesOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(t, nil)
		s.connections.most = 8
		listener, _, _ := servePipes(t, s)
		upload := listener.send(t, uploadHeaders())
		for range 100 {
			listener.send(t, "GET / HTTP/1.1\r\n")
		}
		if open := s.connections.count(); open != 8 {
			t.Errorf("%d connections are open", open)
		}
		if status := statusOn(listener.send(t, probe)); status != http.StatusOK {
			t.Errorf("a newcomer got %d", status)
		}
		if _, _ = io.WriteString(upload, circle()); statusOn(upload) != http.StatusOK {
			t.Error("the request in flight was lost")
		}
		if time.Sleep(2 * idleTimeout); s.connections.count() != 0 || s.connections.spare.Len() != 0 {
			t.Errorf("%d connections are never forgotten", s.connections.count())
		}
	})
}

func TestStoppingDrainsAndThenFinishesWhatIsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, stop, stopped := servePipes(t, newServer(t, func(c *Config) { c.Drain = 5 * time.Second }))
		upload := listener.send(t, uploadHeaders())
		stop()
		synctest.Wait()
		for path, want := range map[string]int{"/readyz": 503, "/healthz": 200, "/v1/models": 200} {
			if got := statusOn(listener.send(t, strings.Replace(probe, "/readyz", path, 1))); got != want {
				t.Errorf("%s while draining: %d, want %d", path, got, want)
			}
		}
		if time.Sleep(10 * time.Second); len(stopped) > 0 {
			t.Error("the server stopped with a request in flight")
		}
		if _, _ = io.WriteString(upload, circle()); statusOn(upload) != http.StatusOK || <-stopped != nil {
			t.Error("the request in flight was lost")
		}
	})
}
