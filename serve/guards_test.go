package serve

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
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
		if listener, err := (Access{Hosts: []string{"api.example"}}).Listen(address); err == nil {
			listener.Close()
			t.Errorf("listened on %q", address)
		} else if !strings.Contains(err.Error(), "TUBULAR_TOKEN") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestAnIPv4AddressOpensNoOther(t *testing.T) {
	listener := must(Access{Public: true}.Listen("0.0.0.0:0"))
	defer listener.Close()
	if got := listener.Addr().String(); !strings.HasPrefix(got, "0.0.0.0:") {
		t.Errorf("listens on %s", got)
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

func TestNamedHostsAndBareAddresses(t *testing.T) {
	named := []string{"API.example:443", "fd00::1"}
	for _, test := range []struct {
		access            Access
		answered, refused string
	}{
		{Access{}, "localhost. 127.0.0.2", "192.0.2.1 0.0.0.0 api.example"},
		{Access{Hosts: named}, "api.example api.example.:8443 [fd00::1]:80 localhost", "192.0.2.1 x.api.example api.example.x"},
		{Access{Public: true}, "192.0.2.1:8080 [2001:db8::1] localhost", "api.example"},
		{Access{Token: "t"}, "192.0.2.1 any.example", ""},
		{Access{Token: "t", Hosts: named}, "192.0.2.1 api.example", "any.example"},
	} {
		s := newServer(t, allowing(test.access))
		for want, hosts := range map[string]string{"200": test.answered, "403 forbidden_host": test.refused} {
			for host := range strings.FieldsSeq(hosts) {
				if got := outcome(ask(s, "GET /v1/models", nil, "Host", host, "Authorization", "Bearer t", "X-Forwarded-Host", "localhost")); got != want {
					t.Errorf("%+v at %s: %s, want %s", test.access, host, got, want)
				}
			}
		}
	}
}

func TestMistakenAccessIsRefused(t *testing.T) {
	for flag, mistakes := range map[string][]Access{
		"--allow-host":   {{Hosts: []string{"*"}}, {Hosts: []string{""}}, {Hosts: []string{"https://a.example"}}},
		"--allow-origin": {{Origins: []string{"*"}}, {Origins: []string{"null"}}, {Origins: []string{"a.example"}}, {Origins: []string{"https://a.example/page"}}},
		"--trust-proxy":  {{Proxies: []string{"proxy.example"}}, {Proxies: []string{"0.0.0.0/0"}}, {Proxies: []string{"10.0.0.0/33"}}},
	} {
		for _, access := range mistakes {
			if _, err := newPolicy(access); err == nil || !strings.Contains(err.Error(), flag) {
				t.Errorf("%+v: %v", access, err)
			}
		}
	}
}

func TestCORSIsOnlyForNamedOrigins(t *testing.T) {
	const origin = "https://site.example"
	s := newServer(t, allowing(Access{Token: "t", Origins: []string{"HTTPS://Site.example:443/"}}))
	preflight := ask(s, "OPTIONS /v1/radius", nil, "Origin", origin, "Access-Control-Request-Method", "POST")
	if header := preflight.Header(); preflight.Code != http.StatusNoContent || header.Get("Access-Control-Allow-Origin") != origin ||
		!strings.Contains(header.Get("Access-Control-Allow-Headers"), "Authorization") {
		t.Errorf("the preflight got %d, %v", preflight.Code, header)
	}
	for token, want := range map[string]string{"t": "200", "": "401 unauthorized"} {
		answer := ask(s, "POST /v1/radius", strings.NewReader(circle()), "Origin", origin, "Authorization", "Bearer "+token)
		if header := answer.Header(); outcome(answer) != want || header.Get("Access-Control-Allow-Origin") != origin || header.Get("Vary") != "Origin" ||
			!strings.Contains(header.Get("Access-Control-Expose-Headers"), "Tubular-Seed") {
			t.Errorf("%s with %v, want %s", outcome(answer), header, want)
		}
	}
	for _, other := range []string{"http://site.example", "https://site.example.net", "null"} {
		if header := ask(s, "OPTIONS /v1/radius", nil, "Origin", other).Header(); header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("a preflight from %s got %v", other, header)
		}
		if got := outcome(ask(s, "POST /v1/radius", nil, "Origin", other, "Authorization", "Bearer t")); got != "403 cross_origin" {
			t.Errorf("a post from %s: %s", other, got)
		}
	}
}

func TestWhoMayReadTheMetrics(t *testing.T) {
	public := newServer(t, allowing(Access{Public: true, Hosts: []string{"api.example"}, Proxies: []string{"127.0.0.1"}}))
	guarded := newServer(t, allowing(Access{Token: "t"}))
	remote := httptest.NewRecorder()
	public.ServeHTTP(remote, httptest.NewRequest(http.MethodGet, "http://localhost/metrics", nil))
	for name, test := range map[string]struct {
		answer *httptest.ResponseRecorder
		want   string
	}{
		"its own machine":   {ask(public, "GET /metrics", nil), "200"},
		"another machine":   {remote, "403 forbidden"},
		"a public name":     {ask(public, "GET /metrics", nil, "Host", "api.example"), "403 forbidden"},
		"through the proxy": {ask(public, "GET /metrics", nil, "X-Forwarded-For", "127.0.0.1"), "403 forbidden"},
		"without the token": {ask(guarded, "GET /metrics", nil), "401 unauthorized"},
		"with the token":    {ask(guarded, "GET /metrics", nil, "Host", "192.0.2.1", "Authorization", "Bearer t"), "200"},
	} {
		if got := outcome(test.answer); got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}
