package view

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// A bump is a round cluster, in degrees.
type bump struct{ x, y, deviation, weight float64 }

// mixtureModel is a model whose network, if it claims one, has no effect.
type mixtureModel struct {
	models.Curved
	model    riemann.Model
	units    space.Units
	names    []string
	keptStep int
}

func (m mixtureModel) Diffusion() (whole, mixtureOnly riemann.Model, err error) {
	return m.model, m.model, nil
}

func (m mixtureModel) Info() *models.Folder {
	return &models.Folder{Store: &models.Store{}, Manifest: models.Manifest{Training: models.Training{KeptStep: m.keptStep}}}
}

func (m mixtureModel) Schema() schema.Schema {
	return schema.Schema{Dimension: m.units.Columns(), Columns: m.names, Curved: &m.units}
}

func (m mixtureModel) NewSampler(models.Request) (*models.Sampler, error) {
	run := func(_ context.Context, seed uint64, first, n int, _ models.Observer) (cloud.Cloud, error) {
		return m.model.Chart.FromStandard(m.model.Field.(*riemann.Mixture).Sample(diffusion.Streams(seed, first, n), 0)), nil
	}
	express := func(points cloud.Cloud) (cloud.Cloud, error) { return m.units.Rows(points), nil }
	return &models.Sampler{Dim: m.units.Columns(), Run: run, Express: express}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A normal has its mean as a row, and its covariance between the coordinates of the standard space.
type normal struct {
	weight     float64
	mean       []float64
	covariance func(i, j int) float64
}

func round(deviation float64) func(i, j int) float64 {
	return func(i, j int) float64 {
		if i != j {
			return 0
		}
		return deviation * deviation
	}
}

func modelWith(signature string, angles space.Angles, normals ...normal) mixtureModel {
	units := space.Units{Space: must(space.Parse(signature)), Angles: angles}
	width := units.Space.Standard().Width()
	chart := riemann.Chart{Space: units.Space, Center: make([]float64, width), Scale: slices.Repeat([]float64{1}, width)}
	var components []riemann.Component
	for _, n := range normals {
		mean, _ := chart.ToStandard(must(units.Points(cloud.Cloud{Dim: len(n.mean), Coords: n.mean})))
		c := riemann.Component{Mean: mean.Coords}
		c.Weights[1] = n.weight
		for k := range width * width {
			c.Covariance = append(c.Covariance, n.covariance(k/width, k%width))
		}
		for _, b := range units.Space.Blocks() {
			c.Times = append(c.Times, n.covariance(b.From, b.From))
		}
		components = append(components, c)
	}
	mixture := must(riemann.NewMixture(chart.Standard(), components))
	return mixtureModel{model: riemann.Model{Chart: chart, Field: mixture, Finest: mixture.Finest()}, units: units}
}

func surfaceWith(signature string, bumps ...bump) mixtureModel {
	var normals []normal
	angles := map[bool]space.Angles{true: space.LatLon, false: space.Degrees}[signature[0] == 's']
	for _, b := range bumps {
		n := normal{b.weight, []float64{b.x, b.y}, round(b.deviation * degree)}
		if angles == space.LatLon {
			slices.Reverse(n.mean)
		}
		normals = append(normals, n)
	}
	return modelWith(signature, angles, normals...)
}

func densityOf(t *testing.T, m models.Model, choice Choice, rows int) *Density {
	t.Helper()
	d, err := must(NewPlan(m, choice)).Density(t.Context(), rows, 40_000, nil)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// missFrom is the mean distance from a log-density, with each cell weighted by its true mass.
func missFrom(d *Density, truth func(x, y float64) float64) (miss float64) {
	for cell, value := range d.Values {
		want := truth(d.X[cell%len(d.X)], d.Y[cell/len(d.X)])
		miss += math.Abs(value-want) * math.Exp(want) * d.area(cell/len(d.X))
	}
	return miss
}

func TestMarginalsMatchTheirFormulas(t *testing.T) {
	// The standard coordinates are a place's three, two angles and two lines. All but the place's are correlated.
	deviations := []float64{0.02, 0.02, 0.02, 0.3, 0.2, 2, 0.5}
	const correlation = 0.6
	joint := normal{1, []float64{-17, 179.5, 175, -60, 10, -3}, func(i, j int) float64 {
		switch {
		case i == j:
			return deviations[i] * deviations[i]
		case i > 2 && j > 2:
			return correlation * deviations[i] * deviations[j]
		}
		return 0
	}}
	m := modelWith("s2:0.25,t2,e2", space.LatLon, joint)
	m.names = []string{"lat", "lon", "phi", "psi", "speed", "depth"}
	bivariate := func(a, b int) func(x, y float64) float64 {
		score := func(column int, value float64) float64 {
			if column < 4 {
				return math.Remainder(value-joint.mean[column], 360) * degree / deviations[column+1]
			}
			return (value - joint.mean[column]) / deviations[column+1]
		}
		return func(x, y float64) float64 {
			u, v, rest := score(a, x), score(b, y), 1-correlation*correlation
			return -(u*u-2*correlation*u*v+v*v)/(2*rest) - math.Log(2*math.Pi*deviations[a+1]*deviations[b+1]*math.Sqrt(rest))
		}
	}
	onGlobe := func(x, y float64) float64 {
		cosine := math.Sin(y*degree)*math.Sin(-17*degree) + math.Cos(y*degree)*math.Cos(-17*degree)*math.Cos((x-179.5)*degree)
		return -math.Pow(math.Acos(cosine)/deviations[0], 2)/2 - math.Log(2*math.Pi*deviations[0]*deviations[0])
	}
	for pair, truth := range map[string]func(x, y float64) float64{
		"lat,lon": onGlobe, "phi,psi": bivariate(2, 3), "psi,phi": bivariate(3, 2),
		"phi,speed": bivariate(2, 4), "depth,psi": bivariate(5, 3), "depth,speed": bivariate(5, 4),
	} {
		for method, most := range map[Method]float64{ClosedForm: 0.002, FromSamples: 0.08} {
			m.keptStep = map[Method]int{FromSamples: 1}[method]
			d := densityOf(t, m, Choice{Columns: strings.Split(pair, ",")}, 40)
			miss := missFrom(d, truth)
			t.Logf("%s by %s: off by %.4f nats, with the mass %.4f", pair, method, miss, d.Mass)
			if d.Method != method || !(miss < most) || math.Abs(d.Mass-1) > 0.01 {
				t.Errorf("%s by %s: off by %g nats, with the mass %g", pair, d.Method, miss, d.Mass)
			}
		}
	}
	m.keptStep = 0
	if d := densityOf(t, m, Choice{Columns: []string{"lon", "speed"}}, 40); d.Method != FromSamples || math.Abs(d.Mass-1) > 0.01 {
		t.Errorf("half a place gave the mass %g by %s", d.Mass, d.Method)
	}
}

func TestOtherSurfacesHoldTheirMass(t *testing.T) {
	for name, m := range map[string]mixtureModel{
		"a large sphere": modelWith("s2:0.25", "", normal{1, []float64{0, 2, 0}, round(0.3)}),
		"a disc":         modelWith("p2:-0.5", "", normal{1, []float64{0.2, 0.3}, round(0.6)}),
		"a wind":         modelWith("s1:4,e1", space.Radians, normal{1, []float64{3, 8}, round(0.7)}),
		"a plane":        modelWith("e2", "", normal{1, []float64{1e3, -5}, round(0.1)}),
	} {
		if d := densityOf(t, m, Choice{}, 40); d.Method != Likelihood || math.Abs(d.Mass-1) > 0.01 {
			t.Errorf("%s: the mass is %g, by %s", name, d.Mass, d.Method)
		}
	}
}

func TestARegionHoldsItsShareOfTheMass(t *testing.T) {
	m := surfaceWith("s2", bump{180, -20, 1, 0.4}, bump{0, 90, 2, 0.3}, bump{0, -90, 2, 0.2}, bump{8, 47, 0.001, 0.1})
	withinOneDeviation := 1 - math.Exp(-0.5)
	for text, want := range map[string]float64{
		"-30:-10,170:-170": 0.4, "-30:-10,170:190": 0.4, "-30:-10,-190:-170": 0.4, "-20:-10,180:200": 0.1,
		"88:90,-180:180": 0.3 * withinOneDeviation, "80:90,0:90": 0.3 / 4, "-90:-75,0:360": 0.2,
		"45.5:48,5.5:11": 0.1, "-90:90,0:360": 1,
	} {
		for _, method := range []Method{Likelihood, FromSamples} {
			plan := must(NewPlan(m, Choice{Region: must(ParseRegion(text))}))
			plan.Method = method
			d := must(plan.Density(t.Context(), 30, 20_000, nil))
			// Blur crosses an edge that cuts a bump, and 20,000 samples find a share to 0.0035.
			if math.Abs(d.Mass-want) > 0.005+0.02*want {
				t.Errorf("%s by %s: the mass is %g, not %g", text, d.Method, d.Mass, want)
			}
		}
	}
	for _, text := range []string{"45:48", "48:45,5:11", "5:100,45:48", "45:48,5:5", "0:1,-200:200", "NaN:1,2:3", "0:1,0:Inf", "0:1,2:3,4"} {
		if region, err := ParseRegion(text); err == nil {
			t.Errorf("%s gave %v", text, region)
		}
	}
}

func TestAnEstimateGivesLabelsAndWholeNumbersTheirOwnCells(t *testing.T) {
	types := []schema.Column{{Type: schema.Label, Labels: []string{"a", "b"}}, {Type: schema.Number, Step: 1}}
	columns := Columns{Schema: schema.Schema{Dimension: 2, Columns: []string{"kind", "rooms"}, Types: types}}
	rows := cloud.Cloud{Dim: 2, Coords: slices.Repeat([]float64{0, 1, 0, 1, 0, 4, 1, 2}, 250)}
	_, forms, cells := must(columns.pair(0, 1).Frame(rows).estimate(rows, DefaultRows)).Table()
	for _, cell := range cells.Rows() {
		want := map[[2]float64]float64{{0, 1}: 0.5, {0, 4}: 0.25, {1, 2}: 0.25}[[2]float64(cell)]
		if math.Abs(math.Exp(cell[2])-want) > 1e-3 {
			t.Errorf("%s with %g rooms has the probability %g, not %g", forms[0].Text(cell[0]), cell[1], math.Exp(cell[2]), want)
		}
	}
}

func TestAMapFramesTheMassAndItsCellsSumToOne(t *testing.T) {
	for name, c := range map[string]struct {
		signature string
		bumps     []bump
		// height is the most that the frame may have.
		height  float64
		blurred bool
	}{
		"a street":              {"s2", []bump{{2.35, 48.85, 1e-4, 1}}, 0.002, false},
		"a city and an outlier": {"s2", []bump{{13.4, 52.5, 0.01, 0.991}, {-70, -30, 1, 0.009}}, 0.2, false},
		"the date line":         {"s2", []bump{{179, -17, 0.5, 0.5}, {-179, -17, 0.5, 0.5}}, 8, false},
		"the north pole":        {"s2", []bump{{0, 90, 0.01, 1}}, 0.2, false},
		"near the south pole":   {"s2", []bump{{100, -88, 0.5, 1}}, 10, false},
		"three cities":          {"s2", []bump{{13, 52, 0.01, 0.5}, {140, 36, 0.01, 0.3}, {-71, -33, 0.01, 0.2}}, 180, true},
		"two towns":             {"s2", []bump{{13, 52, 1e-3, 0.7}, {14, 51, 1e-3, 0.3}}, 3, true},
		"a torus's corner":      {"t2", []bump{{180, -180, 0.1, 1}}, 2, false},
		"specks on a torus":     {"t2", []bump{{-40, 20, 0.01, 0.6}, {30, 20, 0.01, 0.4}}, 150, true},
	} {
		const rows = 30
		d := densityOf(t, surfaceWith(c.signature, c.bumps...), Choice{}, rows)
		width, height := d.X[1]-d.X[0], d.Y[1]-d.Y[0]
		masses := make([]float64, len(d.Values))
		var nearFirst float64
		for cell, value := range d.Values {
			x, y := d.X[cell%len(d.X)], d.Y[cell/len(d.X)]
			masses[cell] = math.Exp(value) * width * height * degree * degree
			if c.signature == "s2" {
				masses[cell] *= math.Cos(y * degree)
			}
			if math.Abs(x-c.bumps[0].x) < 5*width && math.Abs(y-c.bumps[0].y) < 5*height {
				nearFirst += masses[cell]
			}
		}
		mass := floats.Sum(masses)
		if math.Abs(mass-1) > 0.02 || math.Abs(mass-d.Mass) > 1e-9 || rows*height > c.height+1e-9 || (d.Blur > 0) != c.blurred {
			t.Errorf("%s: a frame %g° high has the mass %g, given as %g, and the blur %g", name, rows*height, mass, d.Mass, d.Blur)
		}
		if c.blurred && math.Abs(nearFirst-c.bumps[0].weight) > 0.02 {
			t.Errorf("%s: the first cluster has the mass %g", name, nearFirst)
		}
	}
}
