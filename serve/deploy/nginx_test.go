package deploy

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	publicName  = "tubular.example.org"
	samplePath  = "/v1/models/doughnut/sample"
	seededDraws = `{"n": 16, "seed": 7}`
)

// A cluster is nginx.conf, changed only in its ports and paths, before two replicas that are
// started as its comment says.
type cluster struct {
	replicas [2]replica
	url      string
	client   *http.Client
}

func startCluster(t *testing.T, secure bool, moreFlags ...string) cluster {
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		t.Skip("nginx is not on the path")
	}
	config, dir, address := contents(t, "nginx.conf"), t.TempDir(), freeAddress(t)
	args := append(strings.Fields(regexp.MustCompile(`tubular (serve .*)`).FindStringSubmatch(config)[1]), moreFlags...)
	transport := &http.Transport{
		DialContext:         func(_ context.Context, network, _ string) (net.Conn, error) { return net.Dial(network, address) },
		MaxIdleConnsPerHost: 16,
		ForceAttemptHTTP2:   true,
	}
	c := cluster{url: "http://" + publicName, client: &http.Client{Transport: transport}}
	for i := range c.replicas {
		c.replicas[i] = startReplica(t, built(t, args...))
		config = strings.Replace(config, fmt.Sprint("server 127.0.0.1:", 8081+i), "server "+strings.TrimPrefix(c.replicas[i].URL, "http://"), 1)
	}
	if secure {
		c.url, transport.TLSClientConfig = "https://"+publicName, selfSign(t, dir)
		if !hasHTTP2Directive(t, nginx) {
			config = strings.NewReplacer("#http2 on;", "", "443 ssl;", "443 ssl http2;").Replace(config)
		}
		config = strings.NewReplacer("listen 80;", "", "#listen 443", "listen "+address, "#http2", "http2", "#ssl_", "ssl_", "/etc/ssl/tubular", dir).Replace(config)
	}
	write(t, filepath.Join(dir, "tubular.conf"), strings.Replace(config, "listen 80;", "listen "+address+";", 1))
	write(t, filepath.Join(dir, "nginx.conf"), `daemon off; master_process off; pid pid; error_log stderr; events {}
		http { access_log off; client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
		uwsgi_temp_path uwsgi; scgi_temp_path scgi; include tubular.conf; }`)
	start(t, exec.Command(nginx, "-e", "stderr", "-p", dir, "-c", "nginx.conf"))
	eventually(t, "nginx answers", func() bool { status, _ := fetch(c.client, c.url+"/readyz", ""); return status == http.StatusOK })
	return c
}

func hasHTTP2Directive(t *testing.T, nginx string) bool {
	banner, _ := exec.Command(nginx, "-v").CombinedOutput()
	version := make([]int, 3)
	if _, err := fmt.Sscanf(string(banner), "nginx version: nginx/%d.%d.%d", &version[0], &version[1], &version[2]); err != nil {
		t.Fatalf("nginx -v printed %q", banner)
	}
	return slices.Compare(version, []int{1, 25, 1}) >= 0
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// selfSign writes a certificate and its key to dir, and returns a client's settings that trust it.
func selfSign(t *testing.T, dir string) *tls.Config {
	certificate := filepath.Join(dir, "fullchain.pem")
	output(t, exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN="+publicName,
		"-addext", "subjectAltName=DNS:"+publicName, "-keyout", filepath.Join(dir, "privkey.pem"), "-out", certificate))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(contents(t, certificate)))
	return &tls.Config{RootCAs: roots}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// hasSampled reports whether the replica has finished a request for samples.
func (r replica) hasSampled() bool {
	_, metrics := fetch(http.DefaultClient, r.URL+"/metrics", "")
	return strings.Contains(metrics, `tubular_requests_total{route="/v1/models/:name/sample",status="200"}`)
}

// sameSamples compares two answers to float32's rounding, which differs with the batch.
func sameSamples(a, b string) bool {
	var first, second struct{ Samples [][]float64 }
	return json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && len(first.Samples) > 0 &&
		slices.EqualFunc(slices.Concat(first.Samples...), slices.Concat(second.Samples...), func(x, y float64) bool { return math.Abs(x-y) < 1e-4 })
}

func TestNoRequestIsLostWhenAReplicaStops(t *testing.T) {
	c := startCluster(t, false, "--rate", "1000000")
	_, want := fetch(http.DefaultClient, c.replicas[0].URL+samplePath, seededDraws)
	var answered atomic.Int64
	var done atomic.Bool
	var clients sync.WaitGroup
	defer clients.Wait()
	defer done.Store(true)
	for range 6 {
		clients.Go(func() {
			for ; !done.Load() && !t.Failed(); answered.Add(1) {
				if status, got := fetch(c.client, c.url+samplePath, seededDraws); !sameSamples(got, want) {
					t.Errorf("status %d: %.300s", status, got)
				}
			}
		})
	}
	answerMore := func() {
		enough := answered.Load() + 200
		eventually(t, "requests are answered", func() bool { return answered.Load() > enough || t.Failed() })
	}
	answerMore()
	if !c.replicas[1].hasSampled() {
		t.Error("the second replica was never asked")
	}
	c.replicas[1].stop()
	answerMore()
}

func TestAStreamIsNotBufferedAndOutlivesSIGTERM(t *testing.T) {
	c := startCluster(t, true)
	// A thousand network calls part the first frame from the last.
	response, err := c.client.Do(newRequest(c.url+samplePath, `{"n": 1000, "sampler": "ddpm", "steps": 1000, "frames": 2}`,
		"Accept", "application/x-ndjson", "Origin", c.url))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stream := bufio.NewReader(response.Body)
	for _, kind := range []string{"start", "frame"} {
		if line, err := stream.ReadString('\n'); err != nil || !strings.Contains(line, `"type":"`+kind+`"`) {
			t.Fatalf("status %d, %.300s: %v", response.StatusCode, line, err)
		}
	}
	if slices.ContainsFunc(c.replicas[:], replica.hasSampled) {
		t.Fatal("the first frame came only once the work was over")
	}
	for _, r := range c.replicas {
		r.stop()
	}
	if rest, err := io.ReadAll(stream); err != nil || !strings.Contains(string(rest), `"type":"done"`) {
		t.Errorf("the stream ended in %s: %v", rest[max(0, len(rest)-200):], err)
	}
}

func TestTheGuardsHoldBehindNginx(t *testing.T) {
	c := startCluster(t, false, "--rate", "0.01")
	if status, _ := fetch(c.client, c.url+"/", "", "Host", "other.example"); status != http.StatusForbidden {
		t.Errorf("another host name got %d", status)
	}
	if status, _ := fetch(c.client, c.url+"/metrics", "", "Host", "localhost"); status != http.StatusNotFound {
		t.Errorf("the metrics gave %d", status)
	}
	admitted := 0
	for i := range 10 {
		if status, _ := fetch(c.client, c.url+"/v1/models", "", "X-Forwarded-For", fmt.Sprint("192.0.2.", i)); status != http.StatusTooManyRequests {
			admitted++
		}
	}
	if admitted == 0 || admitted > len(c.replicas) {
		t.Errorf("a client that claims many addresses was admitted %d times, want once by each replica", admitted)
	}
}
