package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"
)

// A crowd is so many clients, who each ask for n samples as soon as they have their last answer.
type crowd struct{ clients, n int }

// A throughput is what a crowd got: requests a second, and quantiles of their latency in milliseconds.
type throughput struct{ rate, median, p99 float64 }

// press runs a crowd for a time, spread evenly over the servers, and waits for its last answers.
func (c crowd) press(ctx context.Context, servers []*server, duration time.Duration) (throughput, error) {
	group, ctx := errgroup.WithContext(ctx)
	latencies, rates := make([][]float64, c.clients), make([]float64, c.clients)
	began := time.Now()
	for i := range c.clients {
		group.Go(func() (err error) {
			latencies[i], err = askUntil(ctx, servers[i%len(servers)], c.n, began.Add(duration))
			rates[i] = float64(len(latencies[i])) / time.Since(began).Seconds()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return throughput{}, err
	}
	all := slices.Concat(latencies...)
	slices.Sort(all)
	return throughput{stat.Mean(rates, nil) * float64(c.clients), stat.Quantile(0.5, stat.Empirical, all, nil), stat.Quantile(0.99, stat.Empirical, all, nil)}, nil
}

// askUntil writes the same bytes on one connection again and again. It shares the cores with the
// server, and http.Client would take several times as much of them.
func askUntil(ctx context.Context, s *server, n int, end time.Time) (milliseconds []float64, err error) {
	connection, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	body := fmt.Sprintf(`{"n": %d}`, n)
	request := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", loadRoute, connection.RemoteAddr(), len(body), body)
	answers := bufio.NewReaderSize(connection, 64<<10)
	for began := time.Now(); began.Before(end) && ctx.Err() == nil; began = time.Now() {
		if _, err := connection.Write(request); err != nil {
			return nil, err
		}
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			return nil, err
		}
		size, err := io.Copy(io.Discard, answer.Body)
		if _ = answer.Body.Close(); err != nil {
			return nil, err
		}
		if answer.StatusCode != http.StatusOK || size < int64(n*len("[0,0,0],")) {
			return nil, fmt.Errorf("%s answered %s with %d bytes for %d samples", s.URL, answer.Status, size, n)
		}
		milliseconds = append(milliseconds, 1000*time.Since(began).Seconds())
	}
	return milliseconds, ctx.Err()
}
