package site_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/serve"
)

func TestGenerate(t *testing.T) {
	d := newDesk(newPage(t))
	refine := make(chan struct{})
	d.url = d.host(withSlowDensity(d.server(func(*serve.Config) {}), refine))
	d.step("images with a DDPM prior", generatesFashion)
	d.step("learned curvatures", generatesDigits)
	d.step("a globe", func(d desk) { generatesEarthquakes(d, refine) })
	d.step("points", generatesDoughnut)
	d.step("a table under conditions", generatesPenguins)
	d.step("a class of image", generatesAClass)
	d.step("users' models", generatesFromUsersModels)
	d.step("maps and axes", drawsAxes)
}

// withSlowDensity holds the earthquakes' full grid back until refine is closed. Except for screenshots,
// it then spares the seconds that so fine a grid takes.
func withSlowDensity(server http.Handler, refine <-chan struct{}) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/earthquakes/density-grid") {
			body, _ := io.ReadAll(r.Body)
			if string(body) == `{"rows":90}` {
				select {
				case <-refine:
				case <-r.Context().Done():
				}
			}
			if *screenshots == "" {
				body = []byte(`{"rows":12}`)
			}
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), -1
		}
		server.ServeHTTP(w, r)
	})
}

func generatesFashion(d desk) {
	d.prefer("prefers-reduced-motion", "reduce")
	d.open("#generate?model=fashion&seed=7")
	d.mustHaveResults("own", "rival", "late", "geodesic", "curvature")
	d.mustShow("#generate-about", "Zalando")
	d.mustShow("#generate-rival .calls", "1,001 calls")
	d.mustShow("#generate-comparison", "× the time")
	for _, result := range []string{"own", "rival", "late", "geodesic"} {
		d.commandsRepeat(result)
	}
	d.mustShow("#generate-late .curl", `"seed":7`)

	before := d.picture("generate-late")
	d.press("#generate-start input", kb.Home)
	d.until(`location.hash.includes("start=1") && document.querySelector("#generate-late").dataset.state === "done"`)
	d.press("#generate-late .sources :checked", kb.ArrowRight)
	d.mustShow("#generate-late .sources", "--start 1 ")
	if d.picture("generate-late") == before {
		d.Error("the latest start gives the same pictures")
	}
	d.press("#generate-pair", kb.Enter)
	d.mustShow("#generate-geodesic .tubular", "--seed "+d.value(`new URLSearchParams(location.hash).get("pair")`))

	d.mustHaveResults("own", "rival", "late", "geodesic", "curvature")
	pictures := func() string {
		return d.picture("generate-own") + d.picture("generate-late") + d.picture("generate-geodesic")
	}
	before = pictures()
	d.open(d.value("location.hash"))
	d.mustHaveResults("own", "rival", "late", "geodesic", "curvature")
	if pictures() != before {
		d.Error("the link does not bring the same pictures back")
	}
	d.looksRight("generate-fashion")
}

func generatesDigits(d desk) {
	d.press(`#generate-cards :checked`, kb.ArrowRight)
	d.mustHaveResults("own", "rival", "geodesic", "curvature")
	d.mustShow("#generate-rival h3", "plain prior")
	if words := d.value(`document.querySelector("#generate-curvature canvas").ariaLabel`); !strings.Contains(words, "Hyperbolic, 14 dimensions, radius 8.73, K = −0.0131") {
		d.Errorf("the curvatures are described as %q", words)
	}
	const signature = "e14,h14:-0.013112,s4:0.77747"
	for _, program := range []string{"curl", "tubular"} {
		if out := d.shell(d.command("curvature", program)); !bytes.Contains(out, []byte(signature)) {
			d.Errorf("%s gives %s", program, out)
		}
	}
	if table := d.download("#generate-curvature [data-format=csv]"); !bytes.Contains(table, []byte("\nsphere,4,0.77747,")) {
		d.Errorf("the curvatures are saved as %s", table)
	}
}

func generatesEarthquakes(d desk, refine chan<- struct{}) {
	d.prefer("prefers-reduced-motion", "reduce")
	d.open("#generate?model=earthquakes&seed=7")
	d.until(`document.querySelector("#generate-density .working").textContent.includes("rough map")`)
	d.picture("generate-density")
	close(refine)
	d.mustHaveResults("own", "density")
	d.mustShow("#generate-about", "NOAA")
	d.looksRight("generate-earthquakes")
	before := d.picture("generate-density")
	d.press("#generate-own canvas", kb.ArrowLeft)
	if !d.pictureChanges("generate-density", before) {
		d.Error("the two globes do not turn together")
	}
	before = d.picture("generate-density")
	d.press("#generate-dots", " ")
	if !d.pictureChanges("generate-density", before) || !strings.Contains(d.value("location.hash"), "dots=hidden") {
		d.Error("the samples cannot be hidden")
	}

	const misplaced = `import(document.querySelector("script[src$='generate/view.js']").src.replace("view.js", "globe.js")).then(({ Globe }) => {
		const globe = new Globe({ left: 0, top: 0, width: 200, height: 100 }, { yaw: -Math.PI / 2, pitch: 0.4 });
		const [x, y] = globe.place([120, 50]);
		const [longitude, latitude] = globe.lift(x, y);
		return x <= 100 || y >= 50 || Math.hypot(longitude - 120, latitude - 50) > 1e-9;
	})`
	wrong, err := chromedp.Run(d.tab, chromedp.Evaluate[bool](misplaced, chromedp.EvalAwaitPromise))
	if err != nil || wrong {
		d.Errorf("east must be right and north up, for the density as for the samples (%v)", err)
	}
}

func generatesDoughnut(d desk) {
	d.prefer("prefers-reduced-motion", "reduce")
	d.open("#generate")
	d.mustHaveResults("own", "rival", "late")
	d.mustShow("#generate-comparison", "250× the calls")
	d.mustShow("#generate-rival .scrub", "call 1,000")
	d.commandsRepeat("own")
	finished := d.picture("generate-own")
	d.press("#generate-own .scrub input", kb.Home)
	d.mustShow("#generate-own .scrub", "call 0,")
	if d.picture("generate-own") == finished {
		d.Error("the first frame looks like the last")
	}
	d.press("#generate-own .play", kb.Enter)
	d.until(`document.querySelector("#generate-own .play").ariaLabel === "Play"`)
	if d.picture("generate-own") != finished {
		d.Error("playing does not end at the samples")
	}
	d.looksRight("generate-doughnut")
}

func (p page) chooseModel(name string) {
	p.value(`document.querySelector("#generate-cards [value=" + CSS.escape(decodeURIComponent("` + url.PathEscape(name) + `")) + "]").click()`)
}

// press sends a key to a control.
func (p page) press(selector, key string) {
	p.Helper()
	p.value("document.querySelector(`" + selector + "`).focus()")
	p.do(chromedp.KeyEvent(key))
}

const resultsInSight = `[...document.querySelectorAll("#generate-view .result")].filter((result) => result.checkVisibility())`

// mustHaveResults waits for the Generate view to finish, and checks that it drew just these results.
func (p page) mustHaveResults(names ...string) {
	p.Helper()
	p.until(resultsInSight + `.length && ` + resultsInSight + `.every((result) => ["done", "failed"].includes(result.dataset.state))`)
	got := p.value(resultsInSight + `.map((result) => result.id.replace("generate-", "") + result.querySelector(".problem").textContent)`)
	if want := strings.Join(names, ","); got != want {
		p.Fatalf("the results are %s, want %s", got, want)
	}
	for _, name := range names {
		p.picture("generate-" + name)
	}
}

// command returns a result's curl or tubular command.
func (p page) command(result, program string) string {
	return p.value(`document.querySelector("#generate-` + result + ` .` + program + ` code").textContent`)
}

// commandsRepeat runs a result's two commands as they are shown, and compares their numbers with those of its exports.
func (d desk) commandsRepeat(result string) {
	d.Helper()
	button := "#generate-" + result + " [data-format=%s]"
	want := d.numbersInJSON(d.download(fmt.Sprintf(button, "json")))
	if _, err := png.Decode(bytes.NewReader(d.download(fmt.Sprintf(button, "png")))); err != nil {
		d.Error(err)
	}
	d.shell(d.command(result, "tubular") + " -o rows.csv")
	for source, got := range map[string][]float64{
		"curl":    d.numbersInJSON(d.shell(d.command(result, "curl"))),
		"tubular": d.numbersInCSV(d.read("rows.csv")),
		"the CSV": d.numbersInCSV(d.download(fmt.Sprintf(button, "csv"))),
	} {
		if len(want) == 0 || !floats.EqualApprox(got, want, 1e-4) {
			d.Errorf("%s: %s gives %d numbers that are not the page's %d", result, source, len(got), len(want))
		}
	}
}

// numbersInJSON returns an answer's samples, a stream's last frame, or a grid's cells as x, y and log-density.
func (p page) numbersInJSON(content []byte) (numbers []float64) {
	var answer struct {
		// A grid has the number of its samples under that name.
		Samples    json.RawMessage
		Particles  [][]float64
		X, Y       struct{ Values []float64 }
		LogDensity [][]float64 `json:"log_density"`
	}
	for line := range bytes.Lines(content) {
		p.must(json.Unmarshal(line, &answer))
	}
	for j, row := range answer.LogDensity {
		for i, value := range row {
			numbers = append(numbers, answer.X.Values[i], answer.Y.Values[j], value)
		}
	}
	var samples [][]float64
	if answer.LogDensity == nil && answer.Samples != nil {
		p.must(json.Unmarshal(answer.Samples, &samples))
	}
	return slices.Concat(numbers, slices.Concat(samples...), slices.Concat(answer.Particles...))
}

func (p page) numbersInCSV(content []byte) (numbers []float64) {
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	p.must(err)
	for _, cell := range slices.Concat(rows...) {
		if value, err := strconv.ParseFloat(cell, 64); err == nil {
			numbers = append(numbers, value)
		}
	}
	return numbers
}
