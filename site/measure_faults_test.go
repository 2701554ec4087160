package site_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/internal/browser"
)

// TestMeasureAsPeopleUseIt takes the second steps: another drawing, another file, other points, Back and Cancel.
func TestMeasureAsPeopleUseIt(t *testing.T) {
	d := newDesk(openPage(t, "#measure?source=file"))
	// Other tests follow the curves, which would only take time here.
	d.value(`(await import(new URL("../measure/curves.js", document.querySelector("script[type=module]").src))).holdCurves("test", true)`)
	d.step("matches other points to chosen columns", matchesOtherPointsToChosenColumns)
	d.step("checks a dropped cloud", checksADroppedCloud)
	d.step("keeps a file that changes on disk", keepsAFileThatChanges)
	d.step("goes back to the earlier file", goesBackToTheEarlierFile)
	d.step("checks points against an equation's own tube", checksAgainstAnEquation)
	d.step("refuses a field's overlong text", refusesOverlongText)
	d.step("draws again on a scrolled phone", drawsAgainOnAPhone)
	d.step("saves a radius after Cancel", savesAfterCancel)
	d.step("leads a table with its dimension", leadsATableWithItsDimension)
	d.step("smooths a creased mesh", smoothsACreasedMesh)
}

const checked = `document.getElementById("tube-working").hidden`

func (d desk) check(queries string) {
	d.Helper()
	d.enter("queries", queries)
	d.until(checked)
}

// ring is a table of points on a circle, after a column that is no coordinate.
func ring(header string, radius float64) []byte {
	text := []byte(header + "\n")
	for i := range 200 {
		sin, cos := math.Sincos(float64(i))
		text = fmt.Appendf(text, "%v,%v,%v\n", math.Sin(float64(i*i)), radius*cos, radius*sin)
	}
	return text
}

func matchesOtherPointsToChosenColumns(d desk) {
	d.choose("first.csv", ring("weight,x,y", 2))
	d.enter("columns", "x,y")
	d.mustHaveRadius(2, 1e-4)
	for queries, used := range map[string]string{
		"0,1\n5,0\n":                  "Used 2 rows, and columns 1 as x, 2 as y.",
		"y,w,x\n1,9,0\n,9,3\n0,9,5\n": "Used 2 of 3 rows, and columns x, y.",
	} {
		d.check(queries)
		d.mustShow("#tube-facts", "1 of 2 (50%)")
		d.mustShow("#tube-used", used)
	}
	d.check("0,1,7.5\n5,0,2.5\n")
	d.mustShow("#tube-problem", "has 3; name the columns")
}

func checksADroppedCloud(d desk) {
	const samples = "x,y\n0,1\n5,0\n,1\n2,0.5\n-3,0\n"
	d.drop("#tube-part h2", "samples.csv", samples)
	d.until(checked)
	d.mustShow("#file-name", "first.csv")
	d.mustShow("#tube-facts", "3 of 4 (75%)")
	d.write("samples.csv", []byte(samples))
	d.matchesCommand("tube", "-o nearest.csv")
	lastCells := func(table []byte) (cells string) {
		for line := range bytes.Lines(table) {
			cells += string(line[bytes.LastIndexByte(line, ',')+1:])
		}
		return cells
	}
	got := d.download("#tube-exports [data-format=csv]")
	if want := "inside\n1.0\n0\nNaN\n1\n1\n"; lastCells(got) != want || lastCells(d.read("nearest.csv")) != want {
		d.Errorf("the CSV file is\n%s\nand the command's\n%s", got, d.read("nearest.csv"))
	}
	d.screenshot("measure-dropped")
}

func keepsAFileThatChanges(d desk) {
	d.must(os.Remove(filepath.Join(d.dir, "first.csv")))
	d.enter("columns", "y,x")
	d.mustHaveRadius(2, 1e-4)
	d.check("0,1\n")
	d.mustShow("#tube-facts", "1 of 1")
}

func goesBackToTheEarlierFile(d desk) {
	d.choose("second.csv", ring("weight,u,v", 3))
	// These two entries of the history have the same URL.
	d.choose("third.csv", ring("weight,u,v", 4))
	for _, want := range []struct{ name, columns string }{{"second.csv", ""}, {"first.csv", "y,x"}} {
		d.back()
		d.do(browser.Idle())
		d.mustShow("#file-name", want.name)
		if got := d.value(`document.getElementById("columns").value`); got != want.columns {
			d.Errorf("%s has the columns %q, want %q", want.name, got, want.columns)
		}
	}
	d.mustHaveRadius(2, 1e-4)
}

func checksAgainstAnEquation(d desk) {
	d.value(`location.hash = "#measure?source=equation&equation=x^2/9%2By^2/4%3D1&low=-4&high=4"`)
	d.until(`document.getElementById("radius").textContent.startsWith("1.333") && ` + measured)
	// The radius is 4/3, so 70 of these lie within it of the vertex at (0, 2).
	queries := "id,x,y\n"
	for i := range 100 {
		queries += fmt.Sprintf("%d,0,%v\n", i+1, 2+(float64(i)+0.5)*4/3/70)
	}
	d.check(queries)
	d.mustShow("#tube-facts", "70 of 100 (70%)")
	d.mustShow("#tube-used", "Used 100 rows, and columns x, y. Left out: column id")
	d.write("queries.txt", []byte(queries))
	d.matchesCommand("tube", "")
	d.check("1.5,2,0.5\n0.5,2,1.5\n")
	d.mustShow("#tube-problem", "equation has 2 coordinates")

	// A sample of this is too sparse for its radius of 0.01.
	d.enter("equation", "x^2+y^2+100z^2=1")
	d.check("0,0,0.109\n0,0,0.111\n1.009,0,0\n0,-1.011,0\n")
	d.mustShow("#tube-facts", "2 of 4")
	d.mustShow("#tube-facts", "0.01000")
	d.screenshot("measure-pancake")

	// With a symmetry, rounding error would pick the sample, and the page and the command round differently.
	d.enter("equation", "x^2/3 + x*y/7 + y^2 + x/11 = 1")
	d.value(`(document.querySelector("#phase-particles [value='200']").click(), document.getElementById("phase-start").click())`)
	d.until(`!document.getElementById("phase-takeaway").hidden || document.getElementById("phase-problem").textContent`)
	d.matchesCommand("phase", "")
}

func refusesOverlongText(d desk) {
	d.do(chromedp.Focus(chromedp.CSS("#equation")))
	d.value(`document.execCommand("insertText", false, "+x".repeat(1500))`)
	if got := d.value(`document.getElementById("equation").validationMessage`); !strings.Contains(got, "2,000 characters") {
		d.Errorf("the field says %q", got)
	}
}

func drawsAgainOnAPhone(d desk) {
	d.phone()
	d.value(`location.hash = "#measure?source=draw"`)
	for _, radius := range []float64{2, 3} {
		d.value(`document.querySelector("canvas.pad").scrollIntoView()`)
		before := d.boxOf("canvas.pad")
		d.draw(func(turn float64) (x, y float64) { return radius * math.Cos(6.28*turn), radius * math.Sin(6.28*turn) })
		// A pixel is a thirtieth of a unit here, and the line trembles by that.
		d.mustHaveRadius(radius, 0.15)
		if after := d.boxOf("canvas.pad"); after != before {
			d.Errorf("the pad moved from %v to %v", before, after)
		}
	}
	d.draw(func(turn float64) (x, y float64) {
		angle := min(max(7.5*turn-0.6, 0.12), 2*math.Pi-0.12)
		return 2.5*math.Sin(angle) + 2.5*(angle-(7.5*turn-0.6)), -2.5 * math.Cos(angle)
	})
	d.mustShow("#measure-smoothing", "was smoothed")
	d.screenshot("measure-omega")
}

func savesAfterCancel(d desk) {
	d.shell("tubular shape circle:r=2 -n 20000 --noise 0.001 --seed 1 -o long.npy")
	// The user's click must fall between the radius and the end, however quick the machine.
	d.value(`new MutationObserver((_, observer) => {
		if (!document.getElementById("radius").textContent) return;
		observer.disconnect();
		document.querySelector("#working button").click();
	}).observe(document.getElementById("radius"), { childList: true })`)
	d.do(browser.Choose(filepath.Join(d.dir, "long.npy")), browser.Idle())
	d.mustShow("#measure-again", "Cancelled")
	state := d.value(`[...document.querySelectorAll("#measure-exports button")].map((b) => b.checkVisibility() && !b.disabled)`)
	if state != "true,false,true" {
		d.Errorf("JSON, CSV and PNG can be saved: %s", state)
	}
	d.matchesCommand("measure", "")
	if text := d.writtenInPicture("#measure-exports"); !strings.Contains(text, "tubular radius long.npy") {
		d.Errorf("the picture says %q", text)
	}
}

func leadsATableWithItsDimension(d desk) {
	// Three causes make five columns of unlike units.
	table := []byte("height,mass,price,age,score,kind\n")
	for i := range 600 {
		u, v, w := math.Sin(float64(i*i)), math.Sin(float64(3*i*i+i)), math.Sin(float64(7*i*i+2*i))
		table = fmt.Appendf(table, "%v,%v,%v,%v,%v,%s\n", u, 30*v, 9000*w, u+v*v, 50*(u*w), []string{"<b>old", "new"}[i%2])
	}
	d.choose("things.csv", table)
	d.until(`!document.getElementById("dimension-findings").hidden`)
	if got, err := strconv.ParseFloat(d.value(`document.getElementById("dimension").innerText`), 64); err != nil || math.Abs(got-3) > 0.5 {
		d.Errorf("the dimension is %v: %v", got, err)
	}
	if d.boxOf("#dimension-headline").Y > d.boxOf("#result").Y {
		d.Error("the dimension comes after the verdict")
	}
	d.mustShow("#verdict", "unlike units")
	d.mustShow("#measure-caption", "each column divided by its spread")
	d.mustShow("#dimension-classes", "<b>old, 300 rows")
	d.picture("dimension-part")
	d.matchesCommand("dimension", "")
	d.looksRight("measure-table")
	d.enter("columns", "height,mass")
	d.until(`document.getElementById("dimension-interval").textContent.includes("in 2 columns")`)
	d.mustShow("#dimension-meaning", "no thinner shape")
	d.enter("columns", "")
}

func smoothsACreasedMesh(d desk) {
	d.choose("prism.obj", prism(48))
	d.mustShow("#verdict", "Singular")
	d.mustShow("#facts", "Triangles")
	d.mustShow("#measure-caption", "vertices of a mesh")
	d.picture("scale-part")
	d.screenshot("measure-mesh")
	d.do(chromedp.Click(chromedp.CSS("#scale-offer")), browser.Idle())
	d.mustShow("#verdict", "Smoothed radius at scale")
	// A right-angled crease has a smoothed radius of about 1.1 scales.
	scale, err := strconv.ParseFloat(d.value(`new URLSearchParams(location.hash).get("scale")`), 64)
	d.must(err)
	d.mustHaveRadius(1.1*scale, 0.25)
	d.matchesCommand("tube", "")
	d.looksRight("measure-smoothed")
	d.enter("scale", "50")
	d.mustShow("#verdict", "No radius at scale 50")
	d.mustHaveNoRadius()
}

// prism is a closed cylinder of so many sides, as an OBJ file.
func prism(sides int) (text []byte) {
	text = []byte("v 0 0 -1\nv 0 0 1\n")
	for i := range sides {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		text = fmt.Appendf(text, "v %v %v -1\nv %[1]v %[2]v 1\n", cos, sin)
	}
	for i := range sides {
		low, next := 3+2*i, 3+2*((i+1)%sides)
		text = fmt.Appendf(text, "f %d %d %d %d\nf 1 %[2]d %[1]d\nf 2 %[4]d %[3]d\n", low, next, next+1, low+1)
	}
	return text
}
