package site_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"
)

func TestTheClientIsSmall(t *testing.T) {
	files, err := source()
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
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
	p.url = p.host(http.FileServerFS(p.release()))
	p.step("a token goes only where it was given", keepsTokensApart)
	p.step("names stay text in a CSV file", keepsNamesText)
}

func keepsTokensApart(p page) {
	var heard atomic.Value
	listener := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		heard.Store(r.Header.Get("Authorization"))
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization")
	})
	mine, other := p.host(listener), p.host(listener)
	visit := func(api string) { p.open("?api=" + url.QueryEscape(api) + "#measure") }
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
	p.open("#measure")
	p.value(shell("export.js") + `.exportButtons(document.querySelector("footer"), {name: () => "a", csv: () => [["=1+1", 'a,"b"'], [-1, null]]})`)
	if got, want := string(p.download("footer button")), "'=1+1,\"a,\"\"b\"\"\"\n-1,\n"; got != want {
		p.Errorf("the file holds %q, want %q", got, want)
	}
}
