package site_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp/kb"
)

const trainAxes = `
mixture() { name=$1; shift; tubular train $name.csv --kind rdm --components 2 --steps 1 --seed 1 -o $name "$@"; }
mixture fiji --angles latlon
mixture arctic --angles latlon
mixture bearings --manifold t2 --angles degrees
mixture turns --manifold t2
mixture trips --manifold s2,s2 --angles latlon
mixture unlike --manifold e3`

func drawsAxes(d desk) {
	d.dir = d.TempDir()
	random := rand.New(rand.NewPCG(3, 4))
	near := func(mean, deviation float64) float64 { return mean + deviation*random.NormFloat64() }
	within := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	d.write("fiji.csv", tableOf("lat,lon", func() []float64 { return []float64{near(-17.5, 1), math.Remainder(near(179.5, 1.5), 360)} }))
	d.write("arctic.csv", tableOf("lat,lon", func() []float64 { return []float64{90 - math.Abs(near(0, 9)), within(-180, 180)} }))
	d.write("bearings.csv", tableOf("wind,wave", func() []float64 { return []float64{within(0, 360), within(0, 360)} }))
	d.write("turns.csv", tableOf("phi,psi", func() []float64 { return []float64{math.Mod(near(6.2, 0.2), 2*math.Pi), near(4, 0.2)} }))
	d.write("unlike.csv", tableOf("price,kg,share", func() []float64 { return []float64{near(2e4, 5e3), near(50, 10), near(0.5, 0.1)} }))
	d.write("trips.csv", tableOf("a,b,c,d", func() []float64 { return []float64{near(-30, 9), near(20, 9), near(50, 0.1), near(10, 0.1)} }))
	d.shell(trainAxes)
	d.url = d.host(d.serverOfFolder())
	d.prefer("prefers-reduced-motion", "reduce")

	d.open("#generate?model=fiji")
	d.mustHaveResults("own", "density")
	d.until(ofViewpoint("outlines.length > 0"))
	d.mustShareAxes("lon (°)", "178", "180", "−178", "lat (°)", "−18")
	// Viti Levu's south coast passes 18.2°S, 178°E.
	if d.value(ofViewpoint("outlines.some(({places}) => places.some(([x, y]) => Math.hypot(x - 178, y + 18.2) < 0.1))")) != "true" {
		d.Error("the map has no coast of Fiji")
	}
	d.mustLieOnDensity()
	d.looksRight("generate-fiji")

	d.chooseModel("arctic")
	d.mustHaveResults("own", "density")
	d.mustShareAxes("80°N", "90°W", "90°E")

	// Every place is a map, with its longitude across.
	d.value(`location.hash = "#generate?model=trips&columns=3,4"`)
	d.until(ofViewpoint(`model.name === "trips"`))
	d.mustHaveResults("own", "density")
	d.mustShareAxes("d (°)", "10", "c (°)", "50")
	d.mustLieOnDensity()

	d.chooseModel("bearings")
	d.mustHaveResults("own", "density")
	d.mustShareAxes("wind (°)", "wave (°)", "0", "270", "360")

	d.chooseModel("turns")
	d.mustHaveResults("own", "density")
	d.mustShareAxes("phi", "6", "psi", "4")
	d.mustLieOnDensity()

	d.press("#generate-slow input", " ")
	d.mustHaveResults("own", "rival", "density")
	d.mustShow("#generate-rival .title", "1,000 calls")
	d.mustShow("#generate-comparison", "The SDE took")
	d.commandsRepeat("rival")
	d.looksRight("generate-sde")

	d.chooseModel("unlike")
	d.mustHaveResults("own")
	if share := d.value(narrowestShare); share < "0.3" {
		d.Errorf("the samples are only %s as wide as they are long", share)
	}
	d.press("#generate-columns select:last-child", kb.Home)
	if texts := d.textsOf("own"); !slices.Contains(texts, "price") || slices.Contains(texts, "share") {
		d.Errorf("without the third column the picture says %q", texts)
	}
	readsTimes(d.page)
}

func tableOf(header string, row func() []float64) []byte {
	table := []byte(header + "\n")
	for range 200 {
		table = fmt.Appendln(table, strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.4f", row()), "[]"), " ", ","))
	}
	return table
}

// ofModule evaluates a function of one of the view's modules.
func ofModule(name, function string) string {
	return `import(document.querySelector("script[src$='generate/view.js']").src.replace("view.js", "` + name + `")).then(` + function + `)`
}

func ofViewpoint(expression string) string {
	return ofModule("viewpoint.js", "({ viewpoint }) => viewpoint."+expression)
}

// narrowestShare is the samples' least deviation on the screen, over their greatest.
var narrowestShare = ofModule("viewpoint.js", `({ viewpoint }) => {
	const scene = viewpoint.project({ left: 0, top: 0, width: 500, height: 500 });
	const spots = viewpoint.samples.map((sample, i) => scene.place(viewpoint.read(sample, i)));
	const mean = (of) => spots.reduce((sum, spot) => sum + of(spot), 0) / spots.length;
	const deviations = Array.from({ length: 180 }, (_, degrees) => {
		const along = ([x, y]) => x * Math.cos(degrees / 57.3) + y * Math.sin(degrees / 57.3);
		return Math.sqrt(mean((spot) => along(spot) ** 2) - mean(along) ** 2);
	});
	return (Math.min(...deviations) / Math.max(...deviations)).toFixed(2);
}`)

// textsOf has a result drawn again, and returns what is written on its canvas.
func (p page) textsOf(result string) []string {
	return strings.Split(p.value(`new Promise((done) => {
		const pen = document.querySelector("#generate-`+result+` canvas").getContext("2d"), texts = [];
		pen.fillText = (text, ...place) => (texts.push(text), CanvasRenderingContext2D.prototype.fillText.call(pen, text, ...place));
		dispatchEvent(new Event("resize"));
		requestAnimationFrame(() => (delete pen.fillText, done(texts.join("\n"))));
	})`), "\n")
}

// mustShareAxes checks that the samples and the density have the same ticks and names, with these among them.
func (p page) mustShareAxes(wanted ...string) {
	p.Helper()
	samples, density := p.textsOf("own"), p.textsOf("density")
	// The density's legend comes after its axes.
	axes := density[:slices.IndexFunc(density, func(text string) bool { return strings.HasPrefix(text, "log of") })]
	if !strings.HasSuffix(strings.Join(samples, "\n"), strings.Join(axes, "\n")) {
		p.Errorf("the samples have the axes %q, and the density %q", samples, axes)
	}
	for _, text := range wanted {
		if !slices.Contains(axes, text) {
			p.Errorf("the axes %q lack %q", axes, text)
		}
	}
}

// mustLieOnDensity checks that the pixel under the median of the samples of one cluster has nearly the strongest colour.
func (p page) mustLieOnDensity() {
	p.Helper()
	p.press("#generate-dots", " ")
	colour := p.value(ofModule("viewpoint.js", `({ viewpoint }) => {
		const canvas = document.querySelector("#generate-density canvas");
		const scene = viewpoint.project({ left: 0, top: 8, width: canvas.width, height: canvas.height - 58 });
		const spots = viewpoint.samples.map((sample, i) => scene.place(viewpoint.read(sample, i)));
		const [x, y] = [0, 1].map((axis) => spots.map((spot) => spot[axis]).sort((a, b) => a - b)[spots.length >> 1]);
		const copy = canvas.cloneNode().getContext("2d");
		copy.drawImage(canvas, 0, 0);
		const [red, green, blue] = copy.getImageData(x, y, 1, 1).data;
		return blue > red + 20 ? "strong" : [red, green, blue];
	}`))
	if colour != "strong" {
		p.Errorf("under the samples the density has the colour %s", colour)
	}
	p.press("#generate-dots", " ")
}

// readsTimes holds the page's reading of each kind of layout to package time's.
func readsTimes(p page) {
	moment := time.Date(1987, time.November, 3, 16, 7, 9, 250e6, time.UTC)
	for _, layout := range []string{
		"2006-01-02", "2006/1/2", "2/1/2006", "01-02-2006", "02.01.06", "06/01/02", "2.1.2006 15:04:05.000", "2 January 2006", "02-Jan-06",
		"Jan 2, 2006 3:04 PM", "2006-01-02T15:04:05.00Z07:00", "2006-01-02 15:04 -0700", "2006-01-02 15:04:05 UTC", "January 2006", "20060102",
	} {
		text := moment.Format(layout)
		want, err := time.Parse(layout, text)
		p.must(err)
		got := p.value(ofModule("times.js", fmt.Sprintf("({ timeReader }) => 1000 * timeReader(%q)(%q)", layout, text)))
		if got != fmt.Sprint(want.UnixMilli()) {
			p.Errorf("%s in the layout %s is read as %s, want %d", text, layout, got, want.UnixMilli())
		}
	}
}
