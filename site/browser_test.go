package site_test

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/browser"
	"github.com/tubular/tubular/serve"
)

var screenshots = flag.String("screenshots", "", "a folder in which to save pictures of the page")

// page is the site, open in a browser, with the real server behind it.
type page struct {
	*testing.T
	tab      context.Context
	requests *atomic.Int64
}

func openPage(t *testing.T) page {
	tab, stop, err := browser.Start(t.Context())
	if errors.Is(err, browser.ErrAbsent) {
		t.Skip(err)
	}
	p := page{t, tab, new(atomic.Int64)}
	server := httptest.NewServer(p.handler())
	t.Cleanup(server.Close)
	console := chromedp.Console(tab)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range console {
			if err == nil {
				t.Errorf("on the console: %v", message)
			}
		}
	})
	t.Cleanup(func() { stop(); listening.Wait() })
	p.do(chromedp.EmulateViewport(1200, 860), chromedp.Navigate(server.URL+"/#measure"))
	return p
}

func (p page) handler() http.Handler {
	dir := p.TempDir()
	p.must(browser.BuildSite(p.Context(), dir))
	models, err := serve.OpenModels(dir, func(err error) { p.Error(err) })
	p.must(err)
	server, err := serve.New(serve.Config{Models: models, Site: os.DirFS(dir), Limits: serve.DefaultLimits(), Log: slog.New(slog.DiscardHandler)})
	p.must(err)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.requests.Add(1)
		server.ServeHTTP(w, r)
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

// value evaluates JavaScript once the next frame has been drawn.
func (p page) value(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.tab, chromedp.Evaluate[string](
		"new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)).then(() => String("+expression+"))", chromedp.EvalAwaitPromise))
	p.must(err)
	return value
}

func (p page) mustShow(selector, want string) {
	p.Helper()
	if got := p.value(`document.querySelector("` + selector + `").innerText`); !strings.Contains(got, want) {
		p.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

// picture returns a figure's pixels, and fails unless some are painted.
func (p page) picture(figure string) string {
	p.Helper()
	canvas := `document.querySelector("#` + figure + ` canvas")`
	pixels := p.value(canvas + ".toDataURL()")
	if pixels == p.value(canvas+".cloneNode().toDataURL()") {
		p.Errorf("%s is blank", figure)
	}
	return pixels
}

func (p page) screenshot(name string) {
	if *screenshots != "" {
		p.value("0")
		picture, err := chromedp.Run(p.tab, chromedp.FullScreenshot(100))
		p.must(errors.Join(err, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o666)))
	}
}

// save writes n points of a known shape to a file.
func (p page) save(name string, columns []string, spec string, n int) (string, cloud.Cloud) {
	known, err := shape.Parse(spec)
	p.must(err)
	points, path := known.Sample(n, rand.New(rand.NewPCG(1, 1))), filepath.Join(p.TempDir(), name)
	file, err := os.Create(path)
	p.must(err)
	p.must(errors.Join(pointfile.Write(file, name, columns, points), file.Close()))
	return path, points
}

func (p page) saveText(name, text string) string {
	path := filepath.Join(p.TempDir(), name)
	p.must(os.WriteFile(path, []byte(text), 0o666))
	return path
}

// One browser serves every step, since starting it costs more than they do.
func TestPage(t *testing.T) {
	p := openPage(t)
	p.screenshot("empty")
	for _, step := range []struct {
		name string
		run  func(page)
	}{
		{"measures as the command does", measuresAsTheCommandDoes},
		{"turns by keyboard", turnsByKeyboard},
		{"draws samples", drawsSamples},
		{"fits a phone", fitsAPhone},
		{"keeps files and names to itself", keepsFilesAndNamesToItself},
		{"gives no number that it lacks", givesNoNumberThatItLacks},
		{"cancels", cancels},
	} {
		t.Run(step.name, func(t *testing.T) { step.run(page{t, p.tab, p.requests}) })
	}
}

func measuresAsTheCommandDoes(p page) {
	path, points := p.save("torus.csv", []string{"x", "y", "z"}, "torus:R=3,r=1", 2000)
	p.do(browser.Choose(path), browser.Idle())
	native, err := reach.Measure(p.Context(), points, reach.Options{})
	p.must(err)
	for expression, tolerance := range map[string]float64{"textContent": 1e-3, "dataset.value": 1e-6} {
		shown, err := strconv.ParseFloat(p.value(`document.querySelector("output#radius").`+expression), 64)
		if err != nil || native.Radius == nil || math.Abs(shown / *native.Radius - 1) > tolerance {
			p.Errorf("%s is %v, and the native result %+v: %v", expression, shown, native, err)
		}
	}
	p.mustShow("#columns-used", "x, y, z")
	p.mustShow("#legend", "Local radius")
}

// pictureChanges waits for a redraw, which the browser makes some frames after its cause.
func (p page) pictureChanges(figure, before string) bool {
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if p.picture(figure) != before {
			return true
		}
	}
	return false
}

func turnsByKeyboard(p page) {
	before := p.picture("measure-figure")
	p.do(chromedp.Focus(chromedp.CSS("#measure-figure canvas")), chromedp.KeyEvent(kb.ArrowLeft))
	if !p.pictureChanges("measure-figure", before) {
		p.Error("the cloud did not turn")
	}
}

func drawsSamples(p page) {
	p.do(chromedp.Click(chromedp.CSS("#draw")), browser.Until(`!document.getElementById("sampled").hidden || document.getElementById("generate-problem").textContent`))
	p.picture("generate-figure")
	p.mustShow("#curl", `"seed":`)
	p.screenshot("light")
}

func fitsAPhone(p page) {
	before := p.picture("measure-figure")
	_, err := chromedp.Call(p.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	p.must(err)
	if !p.pictureChanges("measure-figure", before) {
		p.Error("the cloud kept its light colours")
	}
	p.do(chromedp.EmulateViewport(360, 740))
	if p.value("document.documentElement.scrollWidth > innerWidth") != "false" {
		p.Error("the page scrolls sideways")
	}
	p.screenshot("phone")
}

func keepsFilesAndNamesToItself(p page) {
	path, _ := p.save("<b>bold.csv", []string{"<i>a", "b"}, "ellipse", 500)
	before := p.requests.Load()
	p.do(browser.Choose(path), browser.Idle())
	p.mustShow("#file-name", "<b>bold.csv")
	p.mustShow("#columns-used", "<i>a, b")
	p.do(chromedp.SendKeys(chromedp.CSS("#columns"), "2,1"+kb.Enter), browser.Idle())
	p.mustShow("#columns-used", "b, <i>a")
	if sent := p.requests.Load() - before; sent > 0 {
		p.Errorf("measuring sent %d requests", sent)
	}
}

func givesNoNumberThatItLacks(p page) {
	var line strings.Builder
	for i := range 200 {
		line.WriteString(strconv.Itoa(i) + " " + strconv.Itoa(2*i) + "\n")
	}
	for _, c := range []struct{ name, text, selector, want string }{
		{"line.txt", line.String(), "#verdict", "Flat"},
		{"typo.csv", "1.5,2\n3,oops\n4.5,5\n", "#measure-problem", "ine 2, column 2"},
	} {
		p.do(browser.Choose(p.saveText(c.name, c.text)), browser.Idle())
		p.mustShow(c.selector, c.want)
		if shown := p.value(`document.getElementById("radius").textContent`); shown != "" {
			p.Errorf("%s has the radius %s", c.name, shown)
		}
	}
}

func cancels(p page) {
	large, _ := p.save("large.npy", nil, "torus", 300_000)
	p.do(browser.Choose(large), chromedp.Click(chromedp.CSS("#cancel")), browser.Idle())
	if p.value(`document.getElementById("result").hidden`) != "true" {
		p.Error("a cancelled measurement has a result")
	}
	small, _ := p.save("small.npy", nil, "circle:r=2", 200)
	p.do(browser.Choose(small), browser.Idle())
	p.mustShow("#facts", "Points used\n200")
}
