package serve

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAClientIsNamedOnlyByTrustedProxies(t *testing.T) {
	p, err := newPolicy(Access{Proxies: []string{"10.0.0.0/8", "::1"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1/32"},
		{"[::ffff:192.0.2.1]:1", "", "192.0.2.1/32"},
		{"[2001:db8:0:1:a:b:c:d]:1", "", "2001:db8:0:1::/64"},
		{"10.0.0.1:1", "", "10.0.0.1/32"},
		{"10.0.0.1:1", "203.0.113.9, 198.51.100.1", "198.51.100.1/32"},
		{"10.0.0.1:1", "203.0.113.9\n198.51.100.1:4711, 10.0.0.2", "198.51.100.1/32"},
		{"10.0.0.1:1", "203.0.113.9, unknown", "10.0.0.1/32"},
		{"[::1]:1", "2001:db8::7", "2001:db8::/64"},
	} {
		r := &http.Request{RemoteAddr: test.peer, Header: http.Header{"X-Forwarded-For": strings.Split(test.forwarded, "\n")}}
		if got := p.client(r).String(); got != test.want {
			t.Errorf("%s forwarding %q: %s, want %s", test.peer, test.forwarded, got, test.want)
		}
	}
}

// burst sends requests until one is refused, and returns how many were not.
func burst(s *Server, headers ...string) (int, *httptest.ResponseRecorder) {
	for n := 0; ; n++ {
		if answer := ask(s, "GET /v1/models", nil, headers...); answer.Code != http.StatusOK || n == 200 {
			return n, answer
		}
	}
}

func TestEveryWayToBePublicIsLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, test := range map[string]struct {
			access Access
			header string
			want   int
		}{
			"private":          {Access{}, "Accept-Language", 200},
			"a token":          {Access{Token: "t", Hosts: []string{"api.example"}}, "X-Forwarded-For", 200},
			"public":           {Access{Public: true}, "Accept-Language", 50},
			"both":             {Access{Public: true, Token: "t"}, "Accept-Language", 50},
			"a host name":      {Access{Hosts: []string{"api.example"}}, "Accept-Language", 50},
			"a named proxy":    {Access{Proxies: []string{"127.0.0.1"}}, "Accept-Language", 50},
			"an unnamed proxy": {Access{}, "X-Real-IP", 50},
		} {
			if got, _ := burst(newServer(t, allowing(test.access)), test.header, "192.0.2.1", "Authorization", "Bearer t"); got != test.want {
				t.Errorf("%s: %d requests at once were answered, want %d", name, got, test.want)
			}
		}
	})
}

func TestALimitedClientIsToldWhenToReturnAndHindersNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(t, allowing(Access{Public: true, Rate: 0.25, Proxies: []string{"127.0.0.1"}}))
		_, refused := burst(s, "X-Forwarded-For", "192.0.2.1")
		if outcome(refused) != "429 rate_limited" || refused.Header().Get("Retry-After") != "4" {
			t.Errorf("%s, with %v", outcome(refused), refused.Header())
		}
		if n, _ := burst(s, "X-Forwarded-For", "203.0.113.9, 192.0.2.1"); n != 0 {
			t.Errorf("a claimed address got %d more requests", n)
		}
		if n, _ := burst(s, "X-Forwarded-For", "192.0.2.2"); n != 2 {
			t.Errorf("another client got %d requests", n)
		}
		if got := outcome(ask(s, "GET /readyz", nil, "X-Forwarded-For", "192.0.2.1")); got != "200" {
			t.Errorf("the probe: %s", got)
		}
		time.Sleep(4 * time.Second)
		if n, _ := burst(s, "X-Forwarded-For", "192.0.2.1"); n != 1 {
			t.Errorf("after Retry-After, %d requests were answered", n)
		}
	})
}

func TestOneClientCannotFillAQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(t, allowing(Access{Public: true, Proxies: []string{"127.0.0.1"}}))
		stalled, upload := io.Pipe()
		outcomes := make(chan string, 30)
		for range cap(outcomes) {
			// Each is long enough to count as an upload.
			body := io.MultiReader(strings.NewReader(strings.Repeat("x", 2*shortBody)), stalled)
			go func() { outcomes <- outcome(ask(s, "POST /v1/radius", body, "X-Forwarded-For", "192.0.2.1")) }()
		}
		synctest.Wait()
		if refused := len(outcomes); refused != cap(outcomes)-openRequests || <-outcomes != "429 rate_limited" {
			t.Errorf("%d of %d uploads were refused at once", refused, cap(outcomes))
		}
		// Each of its uploads holds two chunks at most.
		if !s.uploads.TryAcquire(s.config.Limits.Uploads - 2*uploadingPlaces*spoolChunk) {
			t.Error("the client has more uploads under way than places")
		}
		began := time.Now()
		if got := outcome(ask(s, "POST /v1/radius", strings.NewReader(circle()), "X-Forwarded-For", "192.0.2.2")); got != "200" || time.Since(began) > 0 {
			t.Errorf("another client got %s after %v", got, time.Since(began))
		}
		upload.CloseWithError(io.ErrUnexpectedEOF)
		synctest.Wait()
		if n, _ := burst(s, "X-Forwarded-For", "192.0.2.1"); n == 0 {
			t.Error("the first client's places were not given back")
		}
	})
}

func TestClientsTakeBoundedMemoryAndAreForgotten(t *testing.T) {
	cs, now := newClients(DefaultRate), time.Now()
	address := netip.MustParseAddr("10.0.0.0")
	cs.admit(netip.PrefixFrom(address, 32), now)
	for range mostClients + 1000 {
		address = address.Next()
		if s, _ := cs.admit(netip.PrefixFrom(address, 32), now); s != nil {
			cs.release(s)
		}
	}
	if len(cs.shares) != mostClients+1 {
		t.Errorf("%d shares are kept", len(cs.shares))
	}
	if cs.admit(netip.PrefixFrom(address, 32), now.Add(time.Minute)); len(cs.shares) != 2 {
		t.Errorf("a minute later %d are kept, want the two with open requests", len(cs.shares))
	}
}
