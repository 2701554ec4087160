package site_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/tubular/tubular/internal/browser"
	"github.com/tubular/tubular/site"
)

const (
	saved       = `!document.getElementById("offline").hidden && navigator.serviceWorker.controller`
	releaseMark = `getComputedStyle(document.body).getPropertyValue("--release")`
)

// staticHost is the least that a host may do: files under a sub-path, and the wrong type for WASM.
// While it holds no files it drops every connection.
type staticHost struct{ files atomic.Pointer[fs.FS] }

func (h *staticHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	files := h.files.Load()
	if files == nil {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Cache-Control", "no-store")
	if strings.HasSuffix(r.URL.Path, ".wasm") {
		w.Header().Set("Content-Type", "application/octet-stream")
	}
	http.StripPrefix("/some/where", http.FileServerFS(*files)).ServeHTTP(w, r)
}

// marked returns a release that can be told from the others by releaseMark.
func (p page) marked(mark string) fstest.MapFS {
	files, err := source()
	p.must(err)
	files = maps.Clone(files)
	files["watch/view.css"] = &fstest.MapFile{Data: []byte(string(files["watch/view.css"].Data) + "body { --release: " + mark + "; }")}
	release, err := site.Assemble(files, site.Static)
	p.must(err)
	return release.(fstest.MapFS)
}

func TestOfflineOnAStaticHost(t *testing.T) {
	p, host := newPage(t), new(staticHost)
	publish := func(files fs.FS) { host.files.Store(&files) }
	mustRunOffline := func(mark string) {
		t.Helper()
		host.files.Store(nil)
		p.open("#measure?source=file")
		if got := p.value(releaseMark); got != mark {
			t.Fatalf("offline, the page runs release %q, want %q", got, mark)
		}
	}
	publish(p.marked("first"))
	p.url = p.host(host) + "some/where/"
	p.open("#watch?step=50")
	p.until(filmed + "&&" + saved)

	mustRunOffline("first")
	p.do(browser.Choose(p.circleFile()))
	p.until(`Math.abs(document.getElementById("radius").textContent - 2) < 0.01`)

	// A release that is only partly uploaded must not replace a whole one.
	partial := p.marked("partial")
	maps.DeleteFunc(partial, func(name string, _ *fstest.MapFile) bool { return strings.HasSuffix(name, ".wasm") })
	publish(partial)
	if state := p.value(update); state != "redundant" {
		t.Errorf("the partial release is %s", state)
	}
	mustRunOffline("first")

	second := p.marked("second")
	second["v1/models"] = &fstest.MapFile{Data: []byte("{}")}
	publish(second)
	p.open("#measure?source=file")
	if got := p.value(releaseMark); got != "second" {
		t.Errorf("after a new release, the page runs %q", got)
	}
	p.value(update)
	p.value(`fetch("v1/models")`)
	mustRunOffline("second")
	stored := p.value(`Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys())).then((all) => all.flat().map(({url}) => url))`)
	if len(strings.Split(stored, ",")) != 2*(len(p.marked("second"))-1) {
		t.Errorf("the store should hold the two whole releases and nothing else, but holds %s", stored)
	}
}

// update has the browser look for a new service worker, and gives the state in which that ends.
const update = `navigator.serviceWorker.ready.then((kept) => kept.update()).then(({installing, waiting, active}) => new Promise((done) => {
	const worker = installing ?? waiting ?? active;
	(worker.onstatechange = () => ["activated", "redundant"].includes(worker.state) && done(worker.state))();
}))`

func (p page) circleFile() string {
	var text []byte
	for i := range 300 {
		sin, cos := math.Sincos(float64(i))
		text = fmt.Appendln(text, 2*cos, 2*sin)
	}
	path := filepath.Join(p.TempDir(), "circle.txt")
	p.must(os.WriteFile(path, text, 0o666))
	return path
}
