package site_test

import (
	"context"
	"errors"
	"flag"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/internal/browser"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/serve"
	"github.com/tubular/tubular/site"
)

var screenshots = flag.String("screenshots", "", "a folder in which to save pictures of the page")

var source = sync.OnceValues(func() (fstest.MapFS, error) { return browser.Source(context.Background()) })

// page is a browser's tab. Anything on its console fails the test.
type page struct {
	*testing.T
	tab context.Context
	// url is the site's address, with its last slash, and requests counts what has been asked of it.
	url      string
	requests *atomic.Int64
	expected *atomic.Pointer[string]
}

// openPage opens a view, such as "#measure", with the real server behind it.
func openPage(t *testing.T, view string) page {
	p := newPage(t)
	p.url = p.host(p.server(func(*serve.Config) {}))
	p.open(view)
	return p
}

// newPage starts a browser, with a profile of its own. A tab keeps about one core busy, so tests run side by side.
func newPage(t *testing.T, flags ...chromedp.ExecAllocatorOption) page {
	t.Parallel()
	tab, stop, err := browser.Start(t.Context(), flags...)
	if errors.Is(err, browser.ErrAbsent) {
		t.Skip(err)
	}
	p := page{T: t, tab: tab, requests: new(atomic.Int64), expected: new(atomic.Pointer[string])}
	console := chromedp.Console(tab)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range console {
			if expected := p.expected.Load(); err == nil && (expected == nil || !strings.Contains(message.Text, *expected)) {
				t.Errorf("on the console: %v", message)
			}
		}
	})
	t.Cleanup(func() { stop(); listening.Wait() })
	p.do(chromedp.EmulateViewport(wide, tall))
	return p
}

// expectOnConsole lets pass the messages that hold text, such as the browser's own about a refused request.
func (p page) expectOnConsole(text string) { p.expected.Store(&text) }

// release returns the site's files, as a host would hold them.
func (p page) release(host site.Host) fs.FS {
	files, err := source()
	p.must(err)
	release, err := site.Assemble(files, host)
	p.must(err)
	return site.WithOutlines(release)
}

// server returns the real server, with the ready-trained models.
func (p page) server(adjust func(*serve.Config)) http.Handler {
	served, err := serve.OpenModels(p.Context(), p.TempDir(), onnx.Device{}, func(err error) { p.Error(err) })
	p.must(err)
	config := serve.Config{Models: served, Site: p.release(site.Server), Limits: serve.DefaultLimits(), Log: slog.New(slog.DiscardHandler)}
	adjust(&config)
	server, err := serve.New(config)
	p.must(err)
	return server
}

// host serves a handler until the test ends, and returns its address.
func (p page) host(handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The browser looks for a new service worker when it pleases.
		if !strings.HasSuffix(r.URL.Path, "/service-worker.js") {
			p.requests.Add(1)
		}
		handler.ServeHTTP(w, r)
	}))
	p.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL + "/"
}

// open loads the site afresh, with rest after its address.
func (p page) open(rest string) {
	p.Helper()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(p.url+rest))
}

// step runs a subtest in this tab, since starting a browser costs more than most of them do.
func (p page) step(name string, run func(page)) {
	p.Run(name, func(t *testing.T) {
		inner := p
		inner.T = t
		run(inner)
	})
}

func (p page) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.must(chromedp.Do(p.tab, steps...))
}

// value evaluates and awaits JavaScript once the next frame has been drawn.
func (p page) value(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.tab, chromedp.Evaluate[string](
		"new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)).then(async () => String(await ("+expression+")))", chromedp.EvalAwaitPromise))
	p.must(err)
	return value
}

func (p page) mustShow(selector, want string) {
	p.Helper()
	if got := p.value("document.querySelector(`" + selector + "`).innerText"); !strings.Contains(got, want) {
		p.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

// until waits for a JavaScript condition to hold.
func (p page) until(condition string) {
	p.Helper()
	if err := chromedp.Do(p.tab, browser.Until(condition)); err != nil {
		p.Fatalf("waiting for %s: %v", condition, err)
	}
}
