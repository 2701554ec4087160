package serve

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// blankLines makes a body long enough to count as an upload.
func blankLines() io.Reader { return strings.NewReader(strings.Repeat("\n", 2*shortBody)) }

func TestQueueIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(t, func(c *Config) { c.Limits.Measuring = Capacity{Running: 1, Waiting: 1, Memory: 1} })
		finish := make(chan struct{})
		answers := make(chan string)
		go func() {
			answers <- fmt.Sprint(s.measuring.run(t.Context(), s.config.Limits, cost{bytes: 1}, func(context.Context) error { <-finish; return nil }))
		}()
		synctest.Wait()
		go func() { answers <- outcome(ask(s, "POST /v1/radius", strings.NewReader(circle()))) }()
		synctest.Wait()

		began := time.Now()
		if third := ask(s, "POST /v1/radius", strings.NewReader(circle())); outcome(third) != "503 busy" || third.Header().Get("Retry-After") == "" || time.Since(began) > 0 {
			t.Errorf("past the queue's length: %s", outcome(third))
		}
		if second := <-answers; second != "503 busy" || time.Since(began) != s.config.Limits.Wait {
			t.Errorf("after %v in the queue: %s", time.Since(began), second)
		}
		close(finish)
		if first, next := <-answers, outcome(ask(s, "POST /v1/radius", strings.NewReader(circle()))); first != "<nil>" || next != "200" {
			t.Errorf("the running request: %s; the one after it: %s", first, next)
		}
	})
}

func TestStalledUploadsHoldOnlyTheirBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const stalls, budget = 40, 200 * spoolChunk
		s := newServer(t, func(c *Config) { c.Limits.Uploads = budget })
		stalled, upload := io.Pipe()
		bomb := compress(make([]byte, 10*budget))
		var senders sync.WaitGroup
		for range stalls / 2 {
			senders.Go(func() { ask(s, "POST /v1/radius", io.MultiReader(blankLines(), stalled)) })
			senders.Go(func() {
				ask(s, "POST /v1/radius", io.MultiReader(bytes.NewReader(bomb), stalled), "Content-Encoding", "gzip")
			})
		}
		synctest.Wait()
		began := time.Now()
		for padding, want := range map[int]string{0: "200", budget / 4: "200", budget: "503 busy"} {
			got := outcome(ask(s, "POST /v1/radius", strings.NewReader(circle()+strings.Repeat("\n", padding))))
			if got != want || time.Since(began) > 0 {
				t.Errorf("%d more bytes: %s after %v, want %s at once", padding, got, time.Since(began), want)
			}
		}
		upload.CloseWithError(io.ErrUnexpectedEOF)
		senders.Wait()
		if !s.uploads.TryAcquire(budget) {
			t.Error("the uploads' memory was not given back")
		}
	})
}

func TestWorkStopsAtItsTimeLimit(t *testing.T) {
	m := readyModel(t)
	s := newServer(t, func(c *Config) { serving(m, "m")(c); c.Limits.Work = 0 })
	for route, body := range map[string]string{"POST /v1/radius": circle(), "POST /v1/models/m/sample": ""} {
		if got := outcome(ask(s, route, strings.NewReader(body))); got != "422 timeout" {
			t.Errorf("%s: %s", route, got)
		}
	}
}

func TestAnswersAreTheSameAloneAndInACrowd(t *testing.T) {
	s := newServer(t, serving(readyModel(t), "m"))
	sample := func(client int) *httptest.ResponseRecorder {
		// Every eighth client asks for enough to go in the large requests' line.
		n := 1 + client%20
		if client%8 == 0 {
			n = 1500
		}
		return ask(s, "POST /v1/models/m/sample", strings.NewReader(fmt.Sprintf(`{"n": %d, "seed": %d, "steps": %d}`, n, client, 3+client%3)))
	}
	together := make([]*httptest.ResponseRecorder, 64)
	var clients sync.WaitGroup
	for client := range together {
		clients.Go(func() { together[client] = sample(client) })
	}
	clients.Wait()
	for client, answer := range together {
		if answer.Code != http.StatusOK || answer.Body.String() != sample(client).Body.String() {
			t.Errorf("client %d got %s, or other samples than alone", client, outcome(answer))
		}
	}
	if busy(s.sampling) {
		t.Error("a request kept its place")
	}
}

func busy(q *queue) bool {
	running, waiting := q.depth()
	return running+waiting > 0
}

func waitUntil(condition func() bool) {
	for !condition() {
		time.Sleep(time.Millisecond)
	}
}

func TestWorkStopsWhenItsClientLeaves(t *testing.T) {
	s := newServer(t, serving(readyModel(t), "m"))
	status := make(chan int)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, r)
		status <- answer.Code
	}))
	defer server.Close()
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		waitUntil(func() bool { return busy(s.sampling) })
		leave()
	}()
	request, _ := http.NewRequestWithContext(ctx, "POST", server.URL+"/v1/models/m/sample", strings.NewReader(`{"n": 10000, "sampler": "ddpm"}`))
	if answer, err := server.Client().Do(request); !errors.Is(err, context.Canceled) {
		answer.Body.Close()
	}
	if got := <-status; got != statusClientLeft || busy(s.sampling) {
		t.Errorf("ended with status %d, or kept its place", got)
	}
}

func TestShutdownFinishesTheRequestsInFlight(t *testing.T) {
	s := newServer(t, nil)
	listener, err := Access{}.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	closed := closeWatcher{listener, make(chan struct{})}
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx, closed) }()
	body, upload := io.Pipe()
	go func() {
		// No socket buffers so much, so the request is in flight once it is sent.
		_, _ = io.WriteString(upload, strings.Repeat("\n", 32<<20))
		stop()
		<-closed.closed
		_, _ = io.WriteString(upload, circle())
		upload.Close()
	}()
	answer, err := http.Post("http://"+listener.Addr().String()+"/v1/radius", "text/csv", io.MultiReader(blankLines(), body))
	if err != nil {
		t.Fatal(err)
	}
	answer.Body.Close()
	if err := <-stopped; err != nil || answer.StatusCode != http.StatusOK {
		t.Errorf("status %d, and the server ended with %v", answer.StatusCode, err)
	}
}

type closeWatcher struct {
	net.Listener
	closed chan struct{}
}

func (w closeWatcher) Close() error {
	defer close(w.closed)
	return w.Listener.Close()
}
