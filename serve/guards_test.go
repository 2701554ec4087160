package serve

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
)

func TestHostMustBeLoopback(t *testing.T) {
	s := newServer(t, nil)
	for host, want := range map[string]string{
		"localhost": "200", "LocalHost:1": "200", "127.0.0.1:8080": "200", "[::1]:8080": "200",
		"site.example": "403 forbidden_host", "localhost.site.example": "403 forbidden_host", "127.0.0.1.site.example:8080": "403 forbidden_host", "": "403 forbidden_host",
	} {
		for _, route := range []string{"GET /", "GET /v1/models"} {
			if got := outcome(ask(s, route, nil, "Host", host)); got != want {
				t.Errorf("%s at %q: %s, want %s", route, host, got, want)
			}
		}
		if got := outcome(ask(s, "GET /healthz", nil, "Host", host)); got != "200" {
			t.Errorf("the probe at %q: %s", host, got)
		}
	}
}

func TestOtherSitesCannotPost(t *testing.T) {
	answer := ask(newServer(t, nil), "POST /v1/radius", strings.NewReader(circle()), "Origin", "https://site.example")
	if outcome(answer) != "403 cross_origin" || answer.Header().Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("%s, with %v", outcome(answer), answer.Header())
	}
}

func TestTokenGuardsTheAPIAndStaysOutOfTheLog(t *testing.T) {
	var log bytes.Buffer
	s := newServer(t, func(c *Config) { c.Token, c.Log = "sesame", slog.New(slog.NewTextHandler(&log, nil)) })
	for _, route := range []string{"GET /v1/models", "GET /v1/models/sesame", "POST /v1/models/m/sample", "POST /v1/radius?columns=sesame"} {
		for _, header := range []string{"", "Bearer", "Bearer sesam", "Basic sesame", "sesame"} {
			if got := outcome(ask(s, route, nil, "Authorization", header)); got != "401 unauthorized" {
				t.Errorf("%s with %q: %s", route, header, got)
			}
		}
	}
	if got := outcome(ask(s, "GET /v1/models", nil, "Authorization", "bearer sesame", "Host", "site.example")); got != "200" {
		t.Errorf("with the token: %s", got)
	}
	if !strings.Contains(log.String(), "status=401") || strings.Contains(log.String(), "sesam") {
		t.Errorf("logged %s", &log)
	}
}

func TestListeningBeyondLoopbackNeedsAToken(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", ""} {
		if listener, err := Listen(address, ""); err == nil {
			listener.Close()
			t.Errorf("listened on %q", address)
		} else if !strings.Contains(err.Error(), "TUBULAR_TOKEN") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestAPanicIsA500ThatKeepsItsCauseForTheLog(t *testing.T) {
	var log bytes.Buffer
	s := newServer(t, func(c *Config) { serving(nil, "m")(c); c.Log = slog.New(slog.NewTextHandler(&log, nil)) })
	answer := ask(s, "GET /v1/models", nil)
	if outcome(answer) != "500 internal" || strings.Contains(answer.Body.String(), "nil pointer") || !strings.Contains(log.String(), "nil pointer") {
		t.Errorf("answered %s and logged %s", answer.Body, &log)
	}
}
