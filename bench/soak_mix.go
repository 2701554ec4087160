package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// An errand is one kind of request in the soak's mix.
type errand struct {
	// weight is how often it comes, beside the others.
	weight int
	// want is its status when the server is not busy.
	want                int
	route, accept, body string
	manner              manner
}

// A manner is how a client behaves.
type manner int

const (
	waits manner = iota
	// leaves hangs up within a tenth of a second.
	leaves
	// breaksOff writes its body as the whole request, and hangs up.
	breaksOff
)

func soakMix() []errand {
	const doughnut, quakes, mnist, fashion = "POST /v1/models/doughnut/", "POST /v1/models/earthquakes/", "POST /v1/models/mnist/", "POST /v1/models/fashion/"
	grey := "[" + strings.Repeat("0.5,", 783) + "0.5]"
	return []errand{
		{400, 200, doughnut + "sample", "", `{"n": 16}`, waits},
		{30, 200, doughnut + "sample", "text/csv", `{"n": 1000}`, waits},
		{2, 200, doughnut + "sample", "application/x-npy", `{"n": 30000}`, waits},
		{10, 200, doughnut + "sample", "application/x-ndjson", `{"n": 100, "sampler": "ddim", "steps": 20}`, waits},
		{20, 200, quakes + "sample", "", `{"n": 16}`, waits},
		{10, 200, fashion + "sample", "image/png", `{"n": 25}`, waits},
		{5, 200, mnist + "sample", "", `{"n": 3}`, waits},
		{10, 200, doughnut + "score", "", `{"sigma": 0.3}`, waits},
		{5, 200, quakes + "log-density", "", `{"points": [[35, 139], [-33, -70]]}`, waits},
		{2, 200, quakes + "density-grid", "", `{"rows": 4}`, waits},
		{1, 200, doughnut + "phase", "", `{"particles": 50, "starts": ["standard"]}`, waits},
		{10, 200, mnist + "encode", "", `{"points": [` + grey + `]}`, waits},
		{10, 200, fashion + "decode", "image/png", `{"latents": [[1` + strings.Repeat(",0", 20) + `]]}`, waits},
		{5, 200, fashion + "interpolate", "", `{"n": 5}`, waits},
		{5, 200, "POST /v1/radius", "", ring(500), waits},
		{1, 200, "POST /v1/radius", "", ring(30_000), waits},
		{5, 200, "POST /v1/tube", "", `{"shape": "torus:R=3,r=1", "queries": [[3, 0, 0.5], [0, 0, 9]]}`, waits},
		{10, 200, "GET /v1/models", "", "", waits},
		{10, 200, "GET /readyz", "", "", waits},
		{5, 200, "GET /metrics", "", "", waits},
		{5, 200, "GET /openapi.json", "", "", waits},
		{5, 200, "GET /", "", "", waits},

		{10, 400, doughnut + "sample", "", `{"n": 1`, waits},
		{10, 400, doughnut + "sample", "", `{"count": 5}`, waits},
		{10, 422, doughnut + "sample", "", `{"n": 2000000000}`, waits},
		{5, 404, "POST /v1/models/absent/sample", "", `{}`, waits},
		{5, 400, mnist + "encode", "", `{"points": [[1, 2]]}`, waits},
		{5, 400, "POST /v1/radius", "", "\x1f\x8b\x08 not the rest of a gzip file", waits},

		{20, 200, doughnut + "sample", "", `{"n": 1000}`, leaves},
		{3, 200, doughnut + "sample", "application/x-ndjson", `{"n": 2000, "sampler": "ddpm"}`, leaves},
		{2, 200, "POST /v1/radius", "", ring(30_000), leaves},
		{10, 0, "half an upload", "", "POST /v1/radius HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n" + ring(100), breaksOff},
		{10, 0, "not HTTP", "", "\x16\x03\x01\x02\x00\r\n\r\n", breaksOff},
	}
}

// ring is a CSV file of points on the unit circle.
func ring(n int) string {
	var text bytes.Buffer
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		fmt.Fprintf(&text, "%.12f,%.12f\n", cos, sin)
	}
	return text.String()
}

// The outcomes of an errand that are no status.
const (
	clientLeft = "client left"
	// A server that refuses an upload unread closes the connection, which the sender may see before the status.
	uploadCut = "upload refused"
)

// run gives the errand's outcome, and an error if that is not one that the server may give.
func (e errand) run(ctx context.Context, client *http.Client, s *server) (outcome string, err error) {
	switch e.manner {
	case breaksOff:
		return clientLeft, e.breakOff(ctx, s)
	case leaves:
		var leave func()
		ctx, leave = context.WithTimeout(ctx, rand.N(100*time.Millisecond))
		defer leave()
	case waits:
	}
	status, retry, err := e.ask(ctx, client, s)
	switch {
	case ctx.Err() != nil:
		return clientLeft, nil
	case err != nil && status == 0 && len(e.body) > 256<<10:
		return uploadCut, nil
	case err != nil:
		return "broken", fmt.Errorf("%s: %w", e.route, err)
	case status != e.want && (status != http.StatusServiceUnavailable || retry == ""):
		err = fmt.Errorf("%s %.40q: status %d in place of %d", e.route, e.body, status, e.want)
	}
	return strconv.Itoa(status), err
}

// ask reads the whole answer, and gives its status and Retry-After.
func (e errand) ask(ctx context.Context, client *http.Client, s *server) (status int, retry string, err error) {
	method, path, _ := strings.Cut(e.route, " ")
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, strings.NewReader(e.body))
	if err != nil {
		return 0, "", err
	}
	if e.accept != "" {
		request.Header.Set("Accept", e.accept)
	}
	answer, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	_, err = io.Copy(io.Discard, answer.Body)
	return answer.StatusCode, answer.Header.Get("Retry-After"), errors.Join(err, answer.Body.Close())
}

func (e errand) breakOff(ctx context.Context, s *server) error {
	connection, err := s.dial(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	_, _ = io.WriteString(connection, e.body) // The server may well hang up first.
	return connection.Close()
}
