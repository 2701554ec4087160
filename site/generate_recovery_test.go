package site_test

import (
	"bytes"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

const trainMine = "rm -rf mine; tubular train mine.csv --kind rdm --manifold t2 --components 2 --steps 1 --seed 1 -o mine"

// A stage is one address, at which one server follows another.
type stage struct{ handler atomic.Pointer[http.Handler] }

func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	(*s.handler.Load()).ServeHTTP(w, r)
}

func (s *stage) set(handler http.HandlerFunc) { s.handler.Store(new(http.Handler(handler))) }

func dropConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// freeze sends nothing more until the client leaves, which the server notices only once it has read the body.
func freeze(_ http.ResponseWriter, r *http.Request) {
	_, _ = new(bytes.Buffer).ReadFrom(r.Body)
	<-r.Context().Done()
}

func TestGenerateThroughAServersTroubles(t *testing.T) {
	d, address := newDesk(newPage(t)), new(stage)
	d.expectOnConsole("Failed to load resource")
	d.prefer("prefers-reduced-motion", "reduce")
	restart := func(header string) http.HandlerFunc {
		d.write("mine.csv", randomTable(header, 2))
		d.shell(trainMine)
		return d.serverOfFolder().ServeHTTP
	}
	address.set(restart("phi,psi\n"))
	d.url = d.host(address)
	d.open("#generate?model=mine")
	d.mustHaveResults("own", "density")
	server := restart("wind,wave\n")

	d.step("a retrained model", func(d desk) {
		address.set(server)
		d.press("#generate-shuffle", kb.Enter)
		d.until(`document.getElementById("generate-changed").textContent.includes("new version of mine")`)
		d.mustRecover()
		d.mustShareAxes("wind", "wave")
		d.commandsRepeat("density")
	})
	d.step("a frozen server", func(d desk) { noticesSilence(d, address, server) })
	d.step("a slow answer", func(d desk) { waitsForALiveServer(d, address, server) })
	d.step("a server that comes back", func(d desk) {
		address.set(dropConnection)
		d.press("#generate-clear", kb.Enter)
		d.untilBothSay("does not answer")
		address.set(server)
		d.mustRecover()
	})
	d.step("Retry-After", func(d desk) { waitsAsAsked(d, address, server) })
	d.step("the served page without its server", func(d desk) { advisesARestart(d, address, server) })
}

// mustRecover waits for both results, without touching the page.
func (p page) mustRecover() {
	p.Helper()
	p.until(resultsInSight + `.filter((result) => result.dataset.state === "done").length === 2`)
	p.mustHaveResults("own", "density")
}

func (p page) untilBothSay(words string) {
	p.Helper()
	p.until(resultsInSight + `.filter((result) => result.querySelector(".problem").textContent.includes("` + words + `")).length === 2`)
}

func noticesSilence(d desk, address *stage, server http.HandlerFunc) {
	looking := make(chan struct{}, 16)
	address.set(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/sample") {
			sendStream(w, streamStart)
		} else if r.URL.Path == "/v1/models" {
			looking <- struct{}{}
		}
		freeze(w, r)
	})
	d.press(`#generate-conditions summary`, kb.Enter)
	d.press(`#generate-fields [aria-label="wind from"]`, "0.2"+kb.Enter)
	d.untilBothSay("sent nothing for 15 seconds")
	numbers := d.value(`["#generate-comparison", "#generate-own .time", "#generate-method"].map((s) => document.querySelector(s).textContent)`)
	if strings.ContainsAny(numbers, "0123456789") {
		d.Errorf("old numbers stand beside new settings: %s", numbers)
	}
	d.screenshot("generate-frozen")

	// The page's first look for the server gets no answer either, and must end too.
	<-looking
	address.set(server)
	d.mustRecover()
}

// waitsForALiveServer holds the density back for four of the page's checks, which is longer than a silence may last.
func waitsForALiveServer(d desk, address *stage, server http.HandlerFunc) {
	var grids atomic.Int64
	checks := make(chan struct{}, 64)
	address.set(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			checks <- struct{}{}
		}
		if strings.HasSuffix(r.URL.Path, "/density-grid") && grids.Add(1) == 1 {
			for range 4 {
				select {
				case <-checks:
				case <-d.Context().Done():
				}
			}
		}
		server(w, r)
	})
	d.press(`#generate-fields [aria-label="wind to"]`, "0.9"+kb.Enter)
	d.mustHaveResults("own", "density")
	if grids.Load() != 1 {
		d.Errorf("the density was asked for %d times", grids.Load())
	}
}

func waitsAsAsked(d desk, address *stage, server http.HandlerFunc) {
	const rest = 3 * time.Second
	var refused atomic.Pointer[time.Time]
	address.set(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.HasPrefix(r.URL.Path, "/v1/"):
		case refused.CompareAndSwap(nil, new(time.Now())):
			w.Header().Set("Retry-After", "3")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		case time.Since(*refused.Load()) < rest:
			d.Error("the page did not wait before", r.URL.Path)
		}
		server(w, r)
	})
	d.value(`new Promise((done) => {
		const problem = document.querySelector("#generate-own .problem");
		new MutationObserver(() => problem.textContent.includes("busy") && done()).observe(problem, { childList: true });
		document.getElementById("generate-shuffle").click();
	}).then(() => ` + tryAgain + `)`)
	d.mustRecover()
	address.set(server)
}

func advisesARestart(d desk, address *stage, server http.HandlerFunc) {
	d.until(saved)
	address.set(dropConnection)
	d.open("#generate?model=mine")
	d.until(`document.getElementById("generate-notice").innerText.includes("Start tubular serve again")`)
	if d.value(`document.getElementById("generate-address").checkVisibility()`) != "false" {
		d.Error("the page offers an address that its policy would block")
	}
	d.looksRight("generate-down")
	address.set(server)
	d.mustRecover()

	d.expectOnConsole("Content Security Policy")
	d.open("?api=" + d.host(server) + "#generate?model=mine")
	d.until(`document.getElementById("generate-notice").innerText.includes("talks only to its own server")`)
	d.press("#generate-own-server-form button", kb.Enter)
	d.until(`location.search === ""`)
	d.mustRecover()
}
