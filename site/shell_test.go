package site_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/site"
)

func TestTheClientIsSmall(t *testing.T) {
	files, err := source()
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	// This is the level that the server sends.
	zipper, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
	_, _ = zipper.Write(files["tubular.wasm"].Data)
	_ = zipper.Close()
	t.Logf("the WASM client is %d bytes gzipped", zipped.Len())
	if zipped.Len() > 2_500_000 {
		t.Error("that is over 2.5 MB")
	}
}

// shell is JavaScript that imports one of the shell's modules.
func shell(name string) string {
	return `(await import(new URL("` + name + `", document.querySelector("script[type=module]").src)))`
}

func TestShell(t *testing.T) {
	p := newPage(t)
	p.url = p.host(http.FileServerFS(p.release(site.Static)))
	p.step("a token goes only where it was given", keepsTokensApart)
	p.step("a file may come before the scripts", takesAnEarlyFile)
	p.step("names stay text in a CSV file", keepsNamesText)
	p.step("lengths are plain numbers", func(p page) {
		lengths := `[0.25, 99.6, 12345.2, 2e-5, 3e12].map(((format) => (length) => format(length, 2))(` + shell("page.js") + `.formatLength))`
		if got, want := p.value(lengths), "0.25,100,12345,2.0e-5,3.0e+12"; got != want {
			p.Errorf("lengths are written as %s, want %s", got, want)
		}
	})
}

func keepsTokensApart(p page) {
	var heard atomic.Value
	listener := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		heard.Store(r.Header.Get("Authorization"))
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization")
	})
	mine, other := p.host(listener), p.host(listener)
	visit := func(api string) { p.open("?api=" + url.QueryEscape(api) + "#measure?source=file") }
	visit(mine)
	p.value(shell("api.js") + `.setToken("secret")`)
	for _, c := range [][2]string{{other, ""}, {mine + "elsewhere", ""}, {mine, "Bearer secret"}} {
		visit(c[0])
		heard.Store("no request")
		if p.value(shell("api.js") + `.fetchApi("v1/models")`); heard.Load() != c[1] {
			p.Errorf("%s got %q, want %q", c[0], heard.Load(), c[1])
		}
	}
	visit("javascript:alert(1)")
	if address := p.value(shell("api.js") + ".apiAddress"); address != p.url {
		p.Errorf("a link that names no server set the address to %s", address)
	}
}

func keepsNamesText(p page) {
	p.open("#measure?source=file")
	p.value(shell("export.js") + `.exportButtons(document.querySelector("footer"), {name: () => "a", csv: () => [["=1+1", 'a,"b"'], [-1, null]]})`)
	if got, want := string(p.download("footer button")), "'=1+1,\"a,\"\"b\"\"\"\n-1,\n"; got != want {
		p.Errorf("the file holds %q, want %q", got, want)
	}
}

func takesAnEarlyFile(p page) {
	chosen, files := make(chan struct{}), http.FileServerFS(p.release(site.Static))
	address := p.host(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/measure/view.js") {
			select {
			case <-chosen:
			case <-r.Context().Done():
			}
		}
		files.ServeHTTP(w, r)
	}))
	// Navigate would wait for the scripts.
	_, err := chromedp.Call(p.tab, cdppage.Navigate, cdppage.NavigateParams{URL: address + "#measure"})
	p.must(err)
	p.until(`location.href.startsWith("` + address + `") && document.readyState === "interactive"`)
	input, err := chromedp.Call(p.tab, runtime.Evaluate, runtime.EvaluateParams{Expression: `document.getElementById("file")`})
	p.must(err)
	_, err = chromedp.Call(p.tab, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{p.circleFile()}, ObjectID: input.Result.ObjectID})
	p.must(err)
	close(chosen)
	p.until(`document.getElementById("radius").textContent`)
	desk{page: p}.mustHaveRadius(2, 1e-4)
}
