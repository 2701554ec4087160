package site_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tubular/tubular/serve"
	"github.com/tubular/tubular/site"
)

const (
	apiToken = "a-token-for-the-test"
	// tryAgain need not find its button in sight, since the page may have begun again by itself.
	tryAgain = `document.querySelector("#generate-own .failure button").click()`
	// streamStart is a stream's first records: two frames of three, of one point.
	streamStart = `{"type":"start","seed":1,"sampler":"tube","evaluations":2,"digest":"","n":1,"frames":3}
{"type":"frame","call":0,"sigma":1,"particles":[[0,0,0]]}
{"type":"frame","call":1,"sigma":0.5,"particles":[[1,1,1]]}
`
)

// A relay is the real server, unless a stand-in has been set to answer the requests for samples.
type relay struct {
	server  http.Handler
	standIn atomic.Pointer[http.HandlerFunc]
	calls   atomic.Int64
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if strings.HasPrefix(request.URL.Path, "/v1/") && request.Method != http.MethodOptions {
		r.calls.Add(1)
	}
	if standIn := r.standIn.Load(); standIn != nil && request.Method == http.MethodPost {
		_, _ = io.Copy(io.Discard, request.Body) // Until then the server cannot notice that the client has left.
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		(*standIn)(w, request)
		return
	}
	r.server.ServeHTTP(w, request)
}

func (r *relay) answer(standIn http.HandlerFunc) { r.standIn.Store(&standIn) }

func sendStream(w http.ResponseWriter, records string) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	_, _ = io.WriteString(w, records)
	_ = http.NewResponseController(w).Flush()
}

func TestGenerateFromAStaticHost(t *testing.T) {
	p := newPage(t)
	host := p.host(http.StripPrefix("/some/path", http.FileServerFS(p.release(site.Static))))
	p.url = host + "some/path/"
	api := &relay{server: p.server(func(config *serve.Config) {
		config.Token, config.Origins = apiToken, []string{strings.TrimSuffix(host, "/")}
	})}
	address := p.host(api)

	p.step("connecting", func(p page) { connects(p, address) })
	p.step("a slider's requests", func(p page) { sliderIsSparing(p, api) })
	p.step("the other views ask for nothing", func(p page) {
		before := api.calls.Load()
		p.open("?api=" + address + "#measure?source=file")
		p.until(`!document.getElementById("offline").hidden`)
		if api.calls.Load() != before {
			p.Error("the API was called before Generate was opened")
		}
	})
	p.step("cancelling", func(p page) { cancelsRequests(p, api) })
	p.step("failures", func(p page) { explainsFailures(p, api) })
}

func connects(p page, address string) {
	notice := func(text string) {
		p.until(`document.getElementById("generate-notice")?.innerText.includes("` + text + `")`)
	}
	submit := func(field, text string) {
		p.value(`document.querySelector("` + field + `").value = "` + text + `"`)
		p.press(field, kb.Enter)
	}
	p.open("#generate?model=fashion")
	notice("Generate needs a server")
	p.looksRight("generate-no-server")
	p.expectOnConsole("Failed to load resource")
	submit("#generate-address", "")
	notice("No Tubular server answers")
	submit("#generate-address", address)
	p.until(`location.search.includes("api=")`)
	notice("sent only to " + address)
	submit("#generate-token", "wrong")
	notice("refused")
	submit("#generate-token", apiToken)
	p.mustHaveResults("own", "rival", "late", "geodesic", "curvature")
	p.mustShow("#generate-server", address)

	if strings.Contains(p.value("location + document.body.textContent"), apiToken) {
		p.Error("the token is on show")
	}
	out := desk{page: p, dir: p.TempDir()}.shell("TUBULAR_TOKEN=" + apiToken + "\n" + p.command("geodesic", "curl"))
	if got := len(p.numbersInJSON(out)); got != 12*28*28 {
		p.Errorf("curl gives %d numbers: %.200s", got, out)
	}
}

func sliderIsSparing(p page, api *relay) {
	const drag = `(async () => {
		const slider = document.querySelector("#generate-start input"), began = performance.now();
		for (let move = 0; move <= 60; move++) {
			slider.value = move % 20;
			slider.dispatchEvent(new Event("input"));
			await new Promise((resolve) => setTimeout(resolve, 10));
		}
		return (performance.now() - began) / 1000;
	})()`
	before := api.calls.Load()
	seconds, err := chromedp.Run(p.tab, chromedp.Evaluate[float64](drag, chromedp.EvalAwaitPromise))
	p.must(err)
	p.mustHaveResults("own", "rival", "late", "geodesic", "curvature")
	p.mustShow("#generate-late-facts", "0.0100")
	if calls := api.calls.Load() - before; float64(calls) > 2+4*seconds {
		p.Errorf("%d requests in %.1f seconds", calls, seconds)
	}
}

func cancelsRequests(p page, api *relay) {
	left := make(chan struct{}, 16)
	api.answer(func(w http.ResponseWriter, r *http.Request) {
		sendStream(w, streamStart)
		<-r.Context().Done()
		left <- struct{}{}
	})
	const (
		back = `location.hash = "#generate?model=doughnut"`
		// The frames are played although the stream has not ended.
		playing = `document.querySelector("#generate-own .scrub").innerText.includes("call 1,") &&
			document.querySelector("#generate-own").dataset.state === "working"`
	)
	p.value(back)
	for _, action := range []string{
		`document.getElementById("generate-shuffle").click()`,
		`location.hash = "#measure"`,
		`document.querySelector("#generate-own .working button").click()`,
	} {
		p.until(playing)
		p.value(action)
		select {
		case <-left:
		case <-time.After(2 * time.Minute):
			p.Fatal("the request outlives", action)
		}
		p.value(`location.hash === "#measure" && (` + back + `)`)
	}
	p.mustShow("#generate-own .problem", "Cancelled")
}

func explainsFailures(p page, api *relay) {
	refuse := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "2")
			http.Error(w, body, status)
		}
	}
	stream := func(end string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { sendStream(w, streamStart+end) }
	}
	for _, failure := range []struct {
		standIn http.HandlerFunc
		words   string
	}{
		{refuse(http.StatusTooManyRequests, ""), "one visitor may ask for. It asks for a wait of 2 seconds"},
		{stream(""), "connection was cut"},
		{refuse(http.StatusServiceUnavailable, ""), "busy. It asks for a wait of 2 seconds"},
		{stream(`{"type":"fra`), "connection was cut"},
		{refuse(http.StatusUnprocessableEntity, `{"error":"<b>too many</b>","code":"too_large"}`), "<b>too many</b>"},
		{stream(`{"type":"error","error":"out of time","code":"timeout"}` + "\n"), "stopped: out of time"},
		{refuse(http.StatusBadGateway, "<html>"), "status 502"},
		{func(w http.ResponseWriter, _ *http.Request) { sendStream(w, streamStart); panic(http.ErrAbortHandler) }, "onnection was cut|does not answer"},
	} {
		api.answer(failure.standIn)
		p.value(tryAgain)
		p.until(`new RegExp("` + failure.words + `").test(document.querySelector("#generate-own .problem").textContent)`)
		if p.value(`document.querySelector("#generate-own [data-format=csv]").disabled`) != "true" {
			p.Error("half a result can be saved")
		}
	}
	api.standIn.Store(nil)
	p.value(tryAgain)
	p.until(`document.querySelector("#generate-own").dataset.state === "done"`)

	api.answer(refuse(http.StatusUnauthorized, ""))
	p.press("#generate-shuffle", kb.Enter)
	p.until(`document.getElementById("generate-token").checkVisibility()`)
}
