package site_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/browser"
	"github.com/tubular/tubular/site"
)

const measured = `!document.getElementById("measure-more").hidden && document.getElementById("working").hidden`

func TestMeasure(t *testing.T) {
	d := newDesk(openPage(t, "#measure?example=torus&particles=200"))
	d.step("a file wins over the example", aFileWinsOverTheExample)
	d.step("turns by keyboard", turnsByKeyboard)
	d.step("keeps files and names to itself", keepsFilesAndNamesToItself)
	d.step("sets other points beside the tube", setsOtherPointsBesideTheTube)
	d.step("traces the phase curves unasked", tracesThePhaseCurves)
	d.step("gives no number that it lacks", givesNoNumberThatItLacks)
	d.step("reads what the command reads", readsWhatTheCommandReads)
	d.step("measures pasted numbers", measuresPastedNumbers)
	d.step("measures equations", measuresEquations)
	d.step("measures a drawing", measuresADrawing)
	d.step("cancels, and takes a dropped file", cancels)
	d.step("examples follow the link", examplesFollowTheLink)
	d.step("rests while out of sight", restsWhileOutOfSight)
	d.step("drops the old number at once", dropsTheOldNumberAtOnce)
}

func TestMeasureOutlivesItsMemory(t *testing.T) {
	// The client gets 64 MB, as it might on a crowded phone.
	p := newPage(t, chromedp.Flag("js-flags", "--wasm-max-mem-pages=1024"))
	p.url = p.host(http.FileServerFS(p.release(site.Static)))
	// Go reports its own death there.
	p.expectOnConsole("")
	p.open("#measure?source=file")
	d := desk{p, p.TempDir()}
	d.choose("large.txt", bytes.Repeat([]byte("1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6\n"), 900_000))
	d.mustShow("#measure-problem", "memory")
	d.do(browser.Choose(d.circleFile()), browser.Idle())
	d.mustHaveRadius(2, 1e-4)
}

func (d desk) choose(name string, content []byte) {
	d.Helper()
	d.do(browser.Choose(d.write(name, content)), browser.Idle())
}

func (d desk) pick(group, value string) {
	d.Helper()
	d.do(chromedp.Click(chromedp.CSS("#"+group+" [value="+value+"]")), browser.Idle())
}

// enter replaces a field's text, and submits its form.
func (d desk) enter(field, text string) {
	d.Helper()
	d.value(fmt.Sprintf(`(document.getElementById(%q).value = %q, document.getElementById(%[1]q).form.requestSubmit())`, field, text))
	d.do(browser.Idle())
}

func (d desk) mustHaveRadius(want, tolerance float64) {
	d.Helper()
	shown := d.value(`document.querySelector("output#radius").textContent`)
	if radius, err := strconv.ParseFloat(shown, 64); err != nil || math.Abs(radius/want-1) > tolerance {
		d.Errorf("the radius is %q, want %v; the page says %s", shown, want, d.value(`document.getElementById("measure-view").innerText`))
	}
}

func (d desk) mustHaveNoRadius() {
	d.Helper()
	if shown := d.value(`document.getElementById("radius").textContent`); shown != "" {
		d.Errorf("the radius is %s, want none", shown)
	}
}

// matchesTable compares the exported CSV file with one that the command has written.
func (d desk) matchesTable(name string) {
	d.Helper()
	var tables [2]any
	for i, content := range [][]byte{d.download("#measure-exports [data-format=csv]"), d.read(name)} {
		table, err := pointfile.Read(bytes.NewReader(content), pointfile.Options{Columns: []string{"1-"}})
		d.must(err)
		encoded, err := json.Marshal([]any{table.Columns, table.Points.Coords})
		d.must(err)
		d.must(json.Unmarshal(encoded, &tables[i]))
	}
	if where := difference(tables[0], tables[1]); where != "" {
		d.Errorf("the CSV file differs from the command's at %s", where)
	}
}

func aFileWinsOverTheExample(d desk) {
	d.choose("ring.csv", d.shell("tubular shape torus:R=2,r=0.6 -n 2000 --seed 1"))
	d.mustHaveRadius(0.6, 1e-3)
	d.matchesCommand("measure", "-o local.csv")
	d.matchesTable("local.csv")
	d.matchesCommand("tube", "")
	if _, err := png.Decode(bytes.NewReader(d.download("#measure-exports [data-format=png]"))); err != nil {
		d.Error(err)
	}
	if inputs := d.value(`document.querySelectorAll("input[type=file]").length`); inputs != "1" {
		d.Errorf("the page has %s file inputs", inputs)
	}
}

func turnsByKeyboard(d desk) {
	before := d.picture("measure-figure")
	d.do(chromedp.Focus(chromedp.CSS("#measure-figure canvas")), chromedp.KeyEvent(kb.ArrowLeft))
	if !d.pictureChanges("measure-figure", before) {
		d.Error("the cloud did not turn")
	}
}

func keepsFilesAndNamesToItself(d desk) {
	const name = "-<b>it's $HOME.csv"
	points := d.shell("tubular shape ellipse --ambient 3 -n 600 --noise 0.002 --seed 1")
	// By then the service worker has fetched its copy of the site.
	d.until(`!document.getElementById("offline").hidden`)
	before := d.requests.Load()
	d.choose(name, append([]byte("<i>a,b's,c\n"), points...))
	d.mustShow("#file-name", name)
	d.mustShow("#columns-used", "<i>a, b's, c")
	d.enter("columns", "b's, 1")
	d.mustShow("#columns-used", "b's, <i>a.")
	d.mustHaveRadius(0.5, 0.02)
	d.matchesCommand("measure", "")
	if sent := d.requests.Load() - before; sent > 0 {
		d.Errorf("measuring sent %d requests", sent)
	}
	if link := d.value("location.hash"); link != "#measure?source=file&example=torus&particles=200&columns=b%27s%2C+1" {
		d.Errorf("the link is %s", link)
	}
}

func setsOtherPointsBesideTheTube(d desk) {
	d.enter("queries", "<i>A,B's (mm)\n0,1.25\n0,3\n2.1,0\n")
	d.until(`document.getElementById("tube-working").hidden`)
	d.mustShow("#tube-facts", "2 of 3")
	d.mustShow("#tube-used", "B's (mm) as b's")
	const queries = "<i>a,b's\n0,1.25\n0,3\n2.1,0\n"
	d.enter("queries", queries)
	d.until(`document.getElementById("tube-working").hidden`)
	d.mustShow("#tube-facts", "2 of 3")
	d.write("queries.txt", []byte(queries))
	d.matchesCommand("tube", "")
}

func tracesThePhaseCurves(d desk) {
	d.until(`!document.getElementById("phase-takeaway").hidden || document.getElementById("phase-problem").textContent`)
	d.matchesCommand("phase", "")
	d.picture("phase-curves")
	if rows := bytes.Count(d.download("#phase-exports [data-format=csv]"), []byte("\n")); rows != 1002 {
		d.Errorf("the curves have %d rows", rows)
	}
	d.looksRight("measure-file")
}

func givesNoNumberThatItLacks(d desk) {
	var line strings.Builder
	for i := range 200 {
		fmt.Fprintln(&line, i, 2*i)
	}
	for _, c := range []struct{ name, text, selector, want string }{
		{"line.txt", line.String(), "#verdict", "Flat"},
		{"typo.csv", "1.5,2\n3,oops\n4.5,5\n", "#measure-problem", "ine 2, column 2"},
		{"table.parquet", "PAR1\x15\x00\x15\x00PAR1", "#measure-problem", "tubular radius FILE"},
		{"few.csv", "1.5,2\n3,1\n4.5,5\n", "#measure-problem", "few points"},
	} {
		d.choose(c.name, []byte(c.text))
		d.mustShow(c.selector, c.want)
		d.mustHaveNoRadius()
	}
	huge := d.write("huge.csv", nil)
	d.must(os.Truncate(huge, 3e9))
	d.do(browser.Choose(huge), browser.Idle())
	d.mustShow("#measure-problem", "tubular radius")
}

func readsWhatTheCommandReads(d desk) {
	const samples = "../geometry/pointfile/moreformats/testdata/"
	for _, name := range []string{
		"table.jsonl", "table.columns.json", "table.npy", "vectors.answer.json", "vectors.printed.txt", "vectors.npz", "vectors.safetensors",
	} {
		content, err := os.ReadFile(samples + name)
		d.must(err)
		table, err := pointfile.Read(bytes.NewReader(content), pointfile.Options{SkipGaps: true})
		d.must(err)
		d.choose(name, content)
		d.until(fmt.Sprintf(`document.getElementById("measure-view").innerText.includes("%d points in %d dimensions")`,
			table.Points.Len(), table.Points.Dim))
	}
	var words strings.Builder
	for i, word := range slices.Concat([]string{`"`}, slices.Repeat([]string{"the"}, 199)) {
		fmt.Fprintln(&words, word, 5*math.Cos(float64(i)+0.5), 5*math.Sin(float64(i)+0.5))
	}
	d.choose("glove.txt", []byte(words.String()))
	d.mustHaveRadius(5, 1e-3)
	d.choose("cells.h5ad", []byte("\x89HDF\r\n\x1a\n\x00\x00"))
	d.mustShow("#measure-problem", "read_h5ad")
}

func measuresPastedNumbers(d desk) {
	// The second is too long for the box to show.
	for _, count := range []int{300, 3000} {
		numbers := strings.ReplaceAll(string(d.shell(fmt.Sprintf("tubular shape circle:r=%d -n %[1]d --seed 1", count))), ",", "\t")
		d.paste("body", numbers)
		d.do(browser.Idle())
		d.mustHaveRadius(float64(count), 1e-4)
		d.write("pasted.txt", d.download("#measure-points"))
		d.matchesCommand("measure", "")
	}
	d.do(chromedp.Click(chromedp.CSS("#paste-form button")), browser.Idle())
	d.mustHaveRadius(3000, 1e-4)
	d.do(chromedp.SendKeys(chromedp.CSS("#paste"), "1"))
	d.mustHaveNoRadius()
}

func measuresEquations(d desk) {
	d.pick("measure-source", "equation")
	d.looksRight("measure-equation")
	d.enter("equation", "x^2/4 + y^2 = 1; z = 0")
	d.mustHaveRadius(0.5, 1e-6)
	d.matchesCommand("measure", "")
	d.matchesTable("equation.csv")
	for equation, want := range map[string]string{"y^2 = x^3": "Singular", "x^2 + y^2": "Singular", "x^2 + y^2 + 1": "is empty", "x + <b>": "<"} {
		d.enter("equation", equation)
		d.mustShow("#measure-view", want)
		d.mustHaveNoRadius()
	}
}

func measuresADrawing(d desk) {
	d.pick("measure-source", "draw")
	// An ellipse of half-axes 2 and 1.3 in the pad's units, whose radius is 0.845.
	d.draw(func(turn float64) (x, y float64) { return 2*math.Cos(6.2*turn) - 1, 1.3 * math.Sin(6.2*turn) })
	d.mustHaveRadius(0.845, 0.08)
	d.mustShow("#measure-smoothing", "closed and smoothed")
	d.write("drawing.csv", d.download("#measure-points"))
	d.matchesCommand("measure", "")
	d.screenshot("measure-drawing")
}

func cancels(d desk) {
	d.shell("tubular shape torus -n 500000 --noise 0.01 --seed 1 -o large.npy")
	d.do(browser.Choose(filepath.Join(d.dir, "large.npy")))
	d.mustHaveNoRadius()
	d.do(chromedp.Click(chromedp.CSS("#working button")), browser.Idle())
	d.mustShow("#measure-again", "Cancelled")
	d.mustHaveNoRadius()
	d.drop("body", "dropped.csv", string(d.shell("tubular shape circle:r=2 -n 200 --seed 1")))
	d.do(browser.Idle())
	d.mustHaveRadius(2, 1e-4)
}

func examplesFollowTheLink(d desk) {
	d.open("#measure?example=ellipse&seed=7")
	d.until(measured)
	d.mustHaveRadius(0.5, 0.02)
	d.matchesCommand("measure", "")
	for example, verdict := range map[string]string{"sparse": "Too sparse", "noisy": "Too noisy", "crossing": "Singular"} {
		d.pick("measure-failure", example)
		d.mustShow("#verdict", verdict)
		if median := d.value(`document.getElementById("facts").textContent.includes("Median")`); median != strconv.FormatBool(example == "crossing") {
			d.Errorf("%s has a median local radius: %s", example, median)
		}
		d.mustHaveNoRadius()
	}
	d.pick("measure-example", "peanut")
	d.mustHaveRadius(0.25, 0.02)
	d.looksRight("measure")
}

func restsWhileOutOfSight(d desk) {
	const tracing = `!document.getElementById("phase-working").hidden`
	d.value(`document.querySelector("#phase-particles [value='2000']").click()`)
	d.until(tracing)
	d.value(`new Promise((done) => { addEventListener("hashchange", done); location.hash = "#generate?model=mnist" })`)
	if d.value(tracing) != "false" {
		d.Error("the curves go on behind another view")
	}
	d.value("history.back()")
	d.until(tracing)
}

func dropsTheOldNumberAtOnce(d desk) {
	d.mustHaveRadius(0.25, 0.02)
	d.value(`addEventListener("change", () => (window.left = document.getElementById("radius").textContent))`)
	d.do(browser.Choose(d.circleFile()))
	if left := d.value("window.left"); left != "" {
		d.Errorf("the example's radius %s outlasts the choice of a file", left)
	}
}
