package serve

import (
	"container/list"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
)

// connections bounds the open connections. At the limit a new one takes the place of the one that
// has gone longest without an admitted request, so that idle and half-sent ones lock nobody out.
type connections struct {
	most int

	mu sync.Mutex
	// open maps each connection to its place in spare, or to nil while the API is answering it.
	open  map[net.Conn]*list.Element
	spare list.List
}

func newConnections(most int) *connections {
	return &connections{most: most, open: map[net.Conn]*list.Element{}}
}

type connectionKey struct{}

// accept is an http.Server's ConnContext.
func (cs *connections) accept(ctx context.Context, conn net.Conn) context.Context {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.open[conn] = cs.spare.PushBack(conn)
	if len(cs.open) > cs.most {
		oldest := cs.spare.Remove(cs.spare.Front()).(net.Conn)
		delete(cs.open, oldest)
		_ = oldest.Close()
	}
	return context.WithValue(ctx, connectionKey{}, conn)
}

// forgetClosed is an http.Server's ConnState.
func (cs *connections) forgetClosed(conn net.Conn, state http.ConnState) {
	if state != http.StateClosed {
		return
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if place := cs.open[conn]; place != nil {
		cs.spare.Remove(place)
	}
	delete(cs.open, conn)
}

// hold keeps a request's connection from being closed for another's sake.
func (cs *connections) hold(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		conn, _ := c.Request().Context().Value(connectionKey{}).(net.Conn)
		cs.setSpare(conn, false)
		defer cs.setSpare(conn, true)
		return next(c)
	}
}

func (cs *connections) setSpare(conn net.Conn, spare bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	switch place, open := cs.open[conn]; {
	case open && spare:
		cs.open[conn] = cs.spare.PushBack(conn)
	case open:
		cs.spare.Remove(place)
		cs.open[conn] = nil
	}
}

func (cs *connections) count() int {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.open)
}

// lingerTime bounds the discarding of a refused request's body.
const lingerTime = 30 * time.Second

// linger discards the rest of a body after an answer that ends the connection. A client that sends all
// before it reads, as Python's do, would otherwise get a reset in place of the refusal.
func linger(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := next(c)
		conn, ok := c.Request().Context().Value(connectionKey{}).(*pacedConn)
		if ok && c.Response().Header().Get("Connection") == "close" {
			c.Response().Flush()
			_ = conn.CloseWrite()
			_ = conn.SetReadDeadline(time.Now().Add(lingerTime))
			_, _ = io.Copy(io.Discard, c.Request().Body)
		}
		return err
	}
}

// pacedBytes of an answer must be taken within each Limits.Transfer.
const pacedBytes = 1 << 20

// pacedListener's connections fail a write that stalls, so that a client which stops reading gives
// up its place in the queue. An http.Server's WriteTimeout has to allow for the longest work.
type pacedListener struct {
	net.Listener
	patience time.Duration
}

func (l pacedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &pacedConn{Conn: conn, patience: l.patience}, nil
}

type pacedConn struct {
	net.Conn
	patience time.Duration
	// sent and waited are the bytes and the time in Write since the client last kept pace.
	sent   int
	waited time.Duration
}

func (c *pacedConn) Write(p []byte) (total int, err error) {
	for piece := range slices.Chunk(p, pacedBytes) {
		began := time.Now()
		// Closing, unlike a deadline, leaves the server's own deadlines in force.
		stalled := time.AfterFunc(c.patience-c.waited, func() { _ = c.Close() })
		n, err := c.Conn.Write(piece)
		stalled.Stop()
		if total += n; err != nil {
			return total, err
		}
		c.sent, c.waited = c.sent+n, c.waited+time.Since(began)
		if c.sent >= pacedBytes {
			c.sent, c.waited = 0, 0
		}
	}
	return total, nil
}

// CloseWrite marks the end of a refusal for a client that is still sending its body.
func (c *pacedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
