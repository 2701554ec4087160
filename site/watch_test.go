package site_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"image/png"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/serve"
)

const (
	filmed    = `document.getElementById("watch-scene").dataset.complete === "true"`
	traced    = `!document.querySelector("#watch-exports [data-format=json]").disabled`
	shownTime = `document.querySelector("#watch-time input").valueAsNumber`
)

func TestWatch(t *testing.T) {
	p := newPage(t)
	var down atomic.Bool
	server := p.server(func(*serve.Config) {})
	p.url = p.host(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	}))
	p.open("")
	p.step("moves on arrival, until it is paused", movesUntilPaused)
	p.step("exports what the command finds", exportsWhatTheCommandFinds)
	p.step("looks right", func(p page) { p.looksRight("watch") })
	p.step("tells the story of each moment", tellsTheStory)
	p.step("works by keyboard, with a history", worksByKeyboard)
	p.step("draws every shape", drawsEveryShape)
	p.step("frames a late start", framesALateStart)
	p.step("survives any link", survivesAnyLink)
	p.until(saved)
	down.Store(true)
	p.step("reloads offline, and keeps still when asked to", keepsStill)
}

// watch follows a link within the page.
func (p page) watch(settings string) {
	p.Helper()
	p.value(`new Promise((done) => { addEventListener("hashchange", done); location.hash = "#watch?` + settings + `" })`)
}

func movesUntilPaused(p page) {
	p.until(shownTime + " > 0")
	if !p.pictureChanges("watch-view", p.picture("watch-view")) {
		p.Error("the particles stand still")
	}
	p.do(chromedp.Click(chromedp.CSS("#watch-play")))
	p.until(filmed + ` && location.hash.includes("step=")`)
	if before := p.picture("watch-view"); p.picture("watch-view") != before {
		p.Error("the particles move while paused")
	}
}

func exportsWhatTheCommandFinds(p page) {
	p.until(traced)
	p.mustShow("#watch-command", "tubular phase --shape ellipse:a=3,b=1.3 --ambient 16 --starts standard -n 400 --seed 1 -o report")
	known, err := shape.Parse("ellipse:a=3,b=1.3")
	p.must(err)
	known, err = known.In(16)
	p.must(err)
	want, err := phase.Analyse(p.Context(), phase.OfShape(known), phase.Options{Particles: 400, Seed: 1, Starts: []phase.Start{phase.Standard}})
	p.must(err)
	var got phase.Curves
	p.must(json.Unmarshal(p.download("#watch-exports [data-format=json]"), &got))
	if found, wanted := got.Sweeps[0].Transitions, want.Sweeps[0].Transitions; len(found) != 1 || found[0].Middle.Step != wanted[0].Middle.Step {
		p.Errorf("the page finds the transitions %+v, and the command %+v", found, wanted)
	}
	rows, err := csv.NewReader(bytes.NewReader(p.download("#watch-exports [data-format=csv]"))).ReadAll()
	p.must(err)
	mustHold := func(step, column int, want float64) {
		if got, err := strconv.ParseFloat(rows[step+1][column], 64); err != nil || math.Abs(got-want) > 1e-9 {
			p.Fatalf("%s at step %d is %v, and the command's %v: %v", rows[0][column], step, got, want, err)
		}
	}
	for step, share := range want.Tubes[0].Forward {
		mustHold(step, 2, share)
	}
	for _, run := range want.Sweeps[0].Runs {
		mustHold(int(run.Step), 3, run.W1)
	}
	picture, err := png.DecodeConfig(bytes.NewReader(p.download("#watch-exports [data-format=png]")))
	if err != nil || picture.Width < 1000 {
		p.Errorf("the picture is %+v: %v", picture, err)
	}
}

func tellsTheStory(p page) {
	for _, c := range [][2]string{
		{"step=900", "Noise."}, {"step=211", "The transition."}, {"step=5", "Inside the tube."},
		{"step=500&start=60", "Skipped."}, {"step=0&start=60", "began after the transition"}, {"step=45", "Entering the tube."},
		{"shape=circle&a=4&ambient=2&step=900", "Noise."},
	} {
		p.watch(c[0])
		p.until(filmed + ` && document.getElementById("watch-story").textContent.includes("` + c[1] + `")`)
	}
}

func worksByKeyboard(p page) {
	p.watch("step=2")
	p.until(`document.getElementById("watch-time").textContent.includes("σ")`)
	p.do(chromedp.Focus(chromedp.CSS("#watch-time input")), chromedp.KeyEvent(kb.ArrowRight))
	p.mustShow("#watch-time", "step 1,")
	before := p.picture("watch-view")
	p.do(chromedp.Focus(chromedp.CSS("#watch-scene")), chromedp.KeyEvent(kb.ArrowLeft))
	if !p.pictureChanges("watch-view", before) {
		p.Error("the scene did not turn")
	}
	p.do(chromedp.Focus(chromedp.CSS("#watch-a input")), chromedp.KeyEvent(kb.ArrowRight))
	p.do(chromedp.Focus(chromedp.CSS("#watch-shape :checked")), chromedp.KeyEvent(kb.ArrowRight))
	p.mustShow("#watch-command", "arcs:a=1,b=2")
	p.value("history.back()")
	p.until(`document.getElementById("watch-command").textContent.includes("ellipse:a=3.05,b=1.3")`)

	p.until(`!document.getElementById("watch-working").hidden`)
	p.do(chromedp.Focus(chromedp.CSS("#watch-working button")), chromedp.KeyEvent(kb.Enter))
	if p.value(`document.activeElement.id + " " + `+traced) != "watch-resume false" {
		p.Error("Cancel did not stop the curves and offer to finish them")
	}
}

func drawsEveryShape(p page) {
	for _, settings := range []string{"shape=torus&a=0.3&b=4&ambient=2", "shape=arcs&ambient=48", "shape=circle&ambient=2", "shape=sphere", "shape=points&ambient=3"} {
		before := p.picture("watch-view")
		p.watch(settings + "&step=60")
		if !p.pictureChanges("watch-view", before) || p.value(`document.getElementById("watch-problem").textContent`) != "" {
			p.Errorf("%s is not drawn", settings)
		}
	}
}

func framesALateStart(p page) {
	// The particles are far above the shape, so a picture that has closed in on it loses them.
	const painted = `((canvas) => {
		const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		return data.filter((red, i) => i % 4 === 0 && red > data[i + 2] + 100).length;
	})(document.getElementById("watch-scene"))`
	p.watch("shape=points&ambient=48&start=10&step=10")
	p.until(`document.getElementById("watch-projection").textContent.includes("of 48") && ` + filmed)
	if pixels, _ := strconv.Atoi(p.value(painted)); pixels < 4000 {
		p.Errorf("2,000 particles colour only %d pixels", pixels)
	}
}

func survivesAnyLink(p page) {
	p.watch("shape=__proto__&a=NaN&b=-1&ambient=1e9&start=0&seed=1.5&step=7&constructor=%3Cb%3E&%")
	p.mustShow("#watch-command", "ellipse:a=3,b=1.3 --ambient 16 --starts standard -n 400 --seed 1 ")
	p.value(`location.hash = "#%3Cgone%3E"`)
	if shown := p.value(`[...document.querySelectorAll("main > section:not([hidden])")].map((view) => view.id)`); shown != "watch-view" {
		p.Errorf("an unknown view shows %q", shown)
	}
}

func keepsStill(p page) {
	p.prefer("prefers-reduced-motion", "reduce")
	p.open("")
	p.until(filmed)
	if state := p.value(`document.getElementById("watch-play").ariaLabel + ` + shownTime); !strings.HasPrefix(state, "Play0.") {
		p.Errorf("the player is at %s, and should rest part of the way", state)
	}
}
