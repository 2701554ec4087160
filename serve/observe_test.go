package serve

import (
	"bytes"
	"log/slog"
	"regexp"
	"strings"
	"testing"
)

func TestMetricsAndLogsCountRequestsAndHoldNothingOfTheirs(t *testing.T) {
	var log bytes.Buffer
	s := newServer(t, func(c *Config) {
		serving(readyModel(t), "m")(c)
		c.Public, c.Log = true, slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	for request, body := range map[string]string{
		"GET /secret": "", "SECRET /v1/models": "", "GET /?secret": "", "GET /tubular.wasm": "", "GET /v1/models/secret": "",
		"POST /v1/models/m/sample": `{"n": 3}`, "POST /v1/models/m/sample?": `{"sampler": "secret"}`, "POST /v1/models/m/sample?secret=1": "",
		"POST /v1/radius": "secret,1\n2,secret,", "POST /v1/radius?columns=secret": circle(),
	} {
		ask(s, request, strings.NewReader(body), "Authorization", "Bearer secret", "X-Forwarded-For", "secret", "User-Agent", "secret")
	}
	metrics := ask(s, "GET /metrics", nil).Body.String()
	for _, want := range []string{
		`requests_total{route="unknown",status="404"} 1`,
		`requests_total{route="site",status="200"} 2`,
		`requests_total{route="/v1/models/:name/sample",status="400"} 2`,
		`request_duration_seconds_count{route="/v1/models/:name/sample"} 3`,
		`queue_waiting{queue="sampling"} 0`,
		`batches_total [1-9].*`,
	} {
		if !regexp.MustCompile("(?m)^tubular_" + want + "$").MatchString(metrics) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if all := metrics + log.String(); strings.Contains(strings.ToLower(all), "secret") || strings.Contains(all, "127.0.0.1") {
		t.Errorf("a request's own text was recorded:\n%s", all)
	}
	if strings.Count(log.String(), `"msg":"request"`) != 11 || strings.Count(log.String(), "--trust-proxy") != 1 {
		t.Errorf("logged %s", &log)
	}
}

func TestReadinessNamesTheProvider(t *testing.T) {
	answer := ask(newServer(t, func(c *Config) { c.Device.Name = "cuda" }), "GET /readyz", nil)
	if got := decode[Health](t, answer); got != (Health{Status: "ready", Provider: "cuda"}) {
		t.Errorf("got %+v", got)
	}
}
