package site_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/tubular/tubular/serve"
)

func TestFirefox(t *testing.T) { tourSite(t, startFirefox) }

func TestWebKit(t *testing.T) { tourSite(t, startWebKit) }

// A visit is a tab in a browser other than Chromium.
type visit struct {
	*testing.T
	send driver
}

// tourSite takes each view to a result, and then loads the page again with its server gone.
func tourSite(t *testing.T, start func(*testing.T) driver) {
	t.Parallel()
	v, address := visit{t, start(t)}, new(stage)
	p := page{T: t, requests: new(atomic.Int64)}
	address.set(p.server(func(*serve.Config) {}).ServeHTTP)
	url := p.host(address)
	v.command(setTimeouts, object{"script": 180_000})

	v.open(url + "#generate?model=penguins")
	v.generates()
	v.value(`location.hash = "#watch?step=50"`)
	v.until(filmed)
	v.mustBePainted("#watch-scene")
	v.screenshot("watch")
	v.value(`location.hash = "#measure?source=paste"`)
	v.measures()
	v.until(saved)
	if errors := v.value("window.errors"); errors != "" {
		t.Error("the page threw", errors)
	}

	address.set(dropConnection)
	v.open("about:blank")
	v.open(url + "#measure?source=paste")
	v.measures()
	v.screenshot("measure-offline")
	v.value(`location.hash = "#generate"`)
	v.until(`document.getElementById("generate-notice").innerText.includes("Start tubular serve again")`)
}

func (v visit) generates() {
	const done = `["own", "density"].every((name) => document.getElementById("generate-" + name).dataset.state === "done")`
	v.until(done)
	v.value(`document.querySelector("#generate-fields [value=Gentoo]").click()`)
	v.until(done + ` && !/Adelie|Chinstrap|…/.test(document.getElementById("generate-table").textContent)`)
	v.mustBePainted("#generate-own")
	v.mustBePainted("#generate-density")
	v.screenshot("generate")
}

func (v visit) measures() {
	v.until(`document.getElementById("paste").offsetParent`)
	v.value(`(document.getElementById("paste").value = Array.from({ length: 300 }, (_, i) => [2 * Math.cos(i), 2 * Math.sin(i)]).join("\n"),
		document.getElementById("paste-form").requestSubmit())`)
	v.until(`Math.abs(document.getElementById("radius").textContent - 2) < 0.01`)
}

// mustBePainted waits for a figure to have colours other than greys, which it lacks if the browser cannot read them.
func (v visit) mustBePainted(figure string) {
	v.Helper()
	v.until(`(() => {
		const canvas = document.querySelector("canvas` + figure + `, ` + figure + ` canvas");
		const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		return data.filter((red, i) => i % 4 === 0 && data[i + 3] > 200 && Math.abs(red - data[i + 2]) > 80).length > 200;
	})()`)
}

func (v visit) command(c command, parameters object) json.RawMessage {
	v.Helper()
	value, err := v.send(c, parameters)
	if err != nil {
		v.Fatal(err)
	}
	return value
}

// open loads a page, and notes the errors that it throws from then on.
func (v visit) open(url string) {
	v.Helper()
	v.command(navigate, object{"url": url})
	v.value(`(window.errors = [], ["error", "unhandledrejection"].map((type) =>
		addEventListener(type, (event) => window.errors.push(String(event.message ?? event.reason)))))`)
}

func (v visit) value(expression string) (text string) {
	v.Helper()
	if err := json.Unmarshal(v.command(execute, object{"script": "return String(" + expression + ")", "args": []any{}}), &text); err != nil {
		v.Fatal(err)
	}
	return text
}

func (v visit) until(condition string) {
	v.Helper()
	eventually(v.T, func() error {
		if v.value("Boolean("+condition+")") == "true" {
			return nil
		}
		return fmt.Errorf("waiting for %s, after the errors [%s]", condition, v.value("window.errors"))
	})
}

func (v visit) screenshot(name string) {
	if *screenshots == "" {
		return
	}
	var picture []byte
	err := json.Unmarshal(v.command(takeScreenshot, nil), &picture)
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, v.Name()+"-"+name+".png"), picture, 0o666)
	}
	if err != nil {
		v.Error(err)
	}
}
