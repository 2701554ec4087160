package site_test

import (
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tubular/tubular/site"
)

func TestWatchAsPeopleUseIt(t *testing.T) {
	p := newPage(t)
	var lost atomic.Value
	files := http.FileServerFS(p.release(site.Static))
	p.url = p.host(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Without a service worker, nothing is kept from one load to the next.
		if strings.HasSuffix(r.URL.Path, lost.Load().(string)) || strings.HasSuffix(r.URL.Path, "/service-worker.js") {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		files.ServeHTTP(w, r)
	}))
	p.expectOnConsole("404")
	p.step("a retry mends a lost download", func(p page) {
		for _, c := range []struct{ file, view, link, mended string }{
			{"wasm_exec.js", "measure", "?example=sparse", measured},
			{"tubular.wasm", "watch", "?a=3&b=2.5&start=10&step=0", filmed + " && " + traced},
		} {
			lost.Store(c.file)
			p.open("#" + c.view + c.link)
			retry := "#" + c.view + "-problem button"
			p.until("document.querySelector(`" + retry + "`)")
			p.mustShow("#"+c.view+"-problem", "check your connection")
			p.screenshot(c.view + "-lost")
			lost.Store("nothing")
			p.do(chromedp.Click(chromedp.CSS(retry)))
			p.until(c.mended + " && !document.querySelector(`" + retry + "`)")
		}
	})
	p.step("does not take an unsure rise for none", func(p page) { p.mustShow("#watch-story", "too small to be sure of") })
	p.step("a saved picture states its settings", statesItsSettings)
	p.step("says where the radius is only the interior's", ownsUpToEdges)
	p.step("counts where a late start's particles end", countsTheEnds)
	p.step("goes back through the sliders' settings", goesBackThroughSliders)
	p.step("scrolls under a finger", scrollsUnderAFinger)
}

func statesItsSettings(p page) {
	const want = "ellipse:a=3,b=2.5 in 16 dimensions, started at step 10, shown at step 0, seed 1"
	if text := p.writtenInPicture("#watch-exports"); !strings.Contains(text, want) {
		p.Errorf("the picture says %q", text)
	}
	p.mustShow("#watch-view", "W1, the earth mover’s distance")
}

func ownsUpToEdges(p page) {
	p.mustShow("#watch-tube", "radius is 2.08")
	p.watch("shape=arcs&a=2&ambient=2&step=0")
	p.until(`document.getElementById("watch-tube").textContent.includes("edges")`)
	p.mustShow("#watch-tube", "2.00, is that of the interior")
	p.mustShow("#watch-tube", "1.93")
	p.screenshot("watch-arcs")
}

func countsTheEnds(p page) {
	p.watch("shape=arcs&start=10&step=0")
	p.until(`document.getElementById("watch-story").textContent.includes("on the upper arc, where 33% are expected") && ` + filmed)
	p.looksRight("watch-late")
	p.watch("shape=arcs&step=0")
	p.until(`document.getElementById("watch-headline").textContent === "Done." && ` + filmed)
	p.mustShow("#watch-headline", "Done.")
}

func goesBackThroughSliders(p page) {
	p.watch("shape=points&ambient=2&step=5")
	for _, slider := range []string{"a", "ambient"} {
		p.do(chromedp.Focus(chromedp.CSS("#watch-"+slider+" input")), chromedp.KeyEvent(kb.ArrowRight))
	}
	for _, want := range []string{"points:r=1.05 --ambient 2 ", "points:r=1 --ambient 2 "} {
		p.back()
		p.mustShow("#watch-command", want)
	}
}

func scrollsUnderAFinger(p page) {
	p.phone()
	if brand, nav := p.boxOf(".brand"), p.boxOf("nav"); nav.X-(brand.X+brand.Width) < 16 || nav.Y != brand.Y {
		p.Errorf("the header has its name at %v and its links at %v", brand, nav)
	}
	const state = shownTime + ` + document.querySelector("#watch-command").textContent`
	for _, control := range []string{"#watch-time input", "#watch-ambient input", "#watch-curves canvas"} {
		// swipe starts well away from any thumb, and reports whether it scrolled the page and changed a setting.
		swipe := func(moves int, right, down float64) (scrolled, changed bool) {
			p.value("document.querySelector(`" + control + "`).scrollIntoView({ block: 'center' })")
			at, before := p.boxOf(control), p.value(state)
			p.swipe(moves, func(way float64) (x, y float64) {
				// A finger that rests before it lifts does not fling the page.
				way = min(2*way, 1)
				return at.X + 0.45*at.Width + right*way, at.Y + at.Height/2 + down*way
			})
			p.value("new Promise((done) => setTimeout(done, 300))")
			// Where the text above grows, the browser changes scrollY so that the control stays under the finger.
			return math.Abs(p.boxOf(control).Y-at.Y) > 20, p.value(state) != before
		}
		if scrolled, changed := swipe(20, 4, -120); !scrolled || changed {
			p.Errorf("a swipe up from %s: scrolled %v, changed a setting %v", control, scrolled, changed)
		}
		if scrolled, changed := swipe(10, 50, 3); scrolled || !changed {
			p.Errorf("a drag along %s: scrolled %v, changed a setting %v", control, scrolled, changed)
		}
		if _, changed := swipe(0, 0, 0); !changed {
			p.Errorf("a tap on %s changed nothing", control)
		}
	}
}
