package dimension

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/testshapes"
)

// draw makes n points, each of which starts as standard normal numbers.
func draw(n, columns int, shape func(x []float64, random *rand.Rand)) cloud.Cloud {
	points, random := cloud.New(n, columns), rand.New(rand.NewPCG(uint64(n), uint64(columns)))
	for _, x := range points.Rows() {
		for j := range x {
			x[j] = random.NormFloat64()
		}
		shape(x, random)
	}
	return points
}

func bell([]float64, *rand.Rand) {}

func cube(x []float64, random *rand.Rand) {
	for j := range x {
		x[j] = random.Float64()
	}
}

func sphere(x []float64, _ *rand.Rand) { floats.Scale(1/floats.Norm(x, 2), x) }

func torus(x []float64, random *rand.Rand) {
	for j := 0; j < len(x); j += 2 {
		sphere(x[j:j+2], random)
	}
}

func noisyCircle(sigma float64) func([]float64, *rand.Rand) {
	return func(x []float64, random *rand.Rand) {
		floats.Scale(sigma, x)
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		x[0], x[1] = x[0]+cos, x[1]+sin
	}
}

// skewedTable has correlated, positive columns, and no clean dimension.
func skewedTable(x []float64, _ *rand.Rand) {
	for j := 1; j < len(x); j++ {
		x[j] = 0.9*x[j-1] + 0.44*x[j]
	}
	for j := range x {
		x[j] = math.Exp(x[j] / 2)
	}
}

func measured(t *testing.T, points cloud.Cloud) *Result {
	t.Helper()
	r, err := Measure(t.Context(), InMemory(points), Options{})
	check(t, err)
	return r
}

func TestKnownShapesHaveTheirDimension(t *testing.T) {
	for name, c := range map[string]struct {
		points cloud.Cloud
		want   float64
	}{
		"a line":            {draw(200, 1, cube), 1},
		"a square":          {draw(1000, 2, cube), 2},
		"a cube":            {draw(1500, 12, cube), 12},
		"a bell":            {draw(1500, 30, bell), 30},
		"a sphere":          {draw(1000, 3, sphere), 2},
		"a high sphere":     {draw(1500, 21, sphere), 20},
		"a torus":           {draw(1500, 4, torus), 2},
		"a high torus":      {draw(1500, 20, torus), 10},
		"a noisy circle":    {draw(3000, 2, noisyCircle(0.03)), 1},
		"a circle in space": {draw(2000, 3, noisyCircle(0.02)), 1},
		"a circle in noise": {draw(2000, 60, noisyCircle(0.02)), 1},
	} {
		r := measured(t, c.points)
		if r.Dimension != c.want || r.Plateau == nil || r.Interval[0] > c.want || r.Interval[1] < c.want {
			t.Errorf("%s has dimension %g, and got %g in %v by %s", name, c.want, r.Dimension, r.Interval, r.Method)
		}
	}
}

func TestRandomManifoldsHaveTheirDimension(t *testing.T) {
	sum, dims := 0.0, []int{1, 2, 4, 6, 9, 13}
	for i, dim := range dims {
		manifold := testshapes.RandomManifold(uint64(20_000+i), 2000, dim)
		manifold.AddColumnNoise(0.05*float64(i%2), 1)
		sum += math.Abs(measured(t, manifold.Points).Dimension/float64(dim) - 1)
	}
	if mean := sum / float64(len(dims)); mean > 0.08 {
		t.Errorf("the mean error is %.3f", mean)
	}
}

func TestNoiseIsInTheFilesUnits(t *testing.T) {
	for _, sigma := range []float64{0, 0.01, 0.03} {
		points := draw(4000, 3, func(x []float64, random *rand.Rand) {
			sphere(x, random)
			for j := range x {
				x[j] = 50 * (x[j] + sigma*random.NormFloat64())
			}
		})
		r := measured(t, points)
		if r.Noise == nil || math.Abs(*r.Noise-50*sigma) > 0.25*50*sigma {
			t.Errorf("noise %g is read as %+v", 50*sigma, r)
		}
		if (r.Sphere != nil) != (sigma == 0) {
			t.Errorf("under noise %g, the rows' length is %v", sigma, r.Sphere)
		}
	}
}

func TestColumnsAndRepeatsChangeNothing(t *testing.T) {
	table := draw(250, 14, skewedTable)
	want := measured(t, table)
	for name, change := range map[string]func(row []float64) []float64{
		"copied":    func(row []float64) []float64 { return append(row, row[3], row[3], -2*row[0]) },
		"summed":    func(row []float64) []float64 { return append(row, row[2]+row[9], floats.Sum(row)) },
		"larger":    func(row []float64) []float64 { return append(row[:13], 1e6*row[13]+5) },
		"smaller":   func(row []float64) []float64 { return append(row[:13], 1e-6*row[13]) },
		"constant":  func(row []float64) []float64 { return append(row, 7) },
		"huge":      func(row []float64) []float64 { return floats.ScaleTo(row, 1e200, row) },
		"unchanged": func(row []float64) []float64 { return row },
	} {
		var changed cloud.Cloud
		for _, row := range slices.Concat(table.Rows(), table.Head(200).Rows()) {
			row = change(slices.Clone(row))
			changed.Dim, changed.Coords = len(row), append(changed.Coords, row...)
		}
		if got := measured(t, changed); math.Abs(got.Dimension/want.Dimension-1) > 1e-3 || got.Duplicates != 200 {
			t.Errorf("%s: %g became %g, with %d duplicates", name, want.Dimension, got.Dimension, got.Duplicates)
		}
	}
}

func TestADecayingSpectrumHasNoPlateau(t *testing.T) {
	r := measured(t, draw(2000, 40, skewedTable))
	if r.Plateau != nil || r.Range[1] < 1.2*r.Range[0] || r.Noise != nil {
		t.Errorf("got %+v", r)
	}
}

func TestEachPieceOfAUnionHasItsOwnDimension(t *testing.T) {
	points, dims := testshapes.RandomUnion(6, 2000)
	r := measured(t, points)
	locals, err := r.PerRow(t.Context(), Options{})
	check(t, err)
	right := 0
	for row, dim := range dims {
		if math.Round(locals.Coords[row]) == float64(dim) {
			right++
		}
	}
	if 10*right < 9*len(dims) || len(r.Pieces) < 2 {
		t.Errorf("%d of %d rows are right, and the pieces are %v", right, len(dims), r.Pieces)
	}
}

func TestAPieceThatShowsNoTangentsNearbyIsMeasuredWhole(t *testing.T) {
	points := draw(2400, 18, torus)
	for _, x := range points.Head(1200).Rows() {
		clear(x[2:])
		floats.AddConst(3, x)
	}
	locals, err := measured(t, points).PerRow(t.Context(), Options{})
	check(t, err)
	for want, own := range map[float64][]float64{1: locals.Coords[:1200], 9: locals.Coords[1200:]} {
		if right := floats.Count(func(v float64) bool { return v == want }, own); right < 1100 {
			t.Errorf("%d of the 1,200 rows of dimension %g are right", right, want)
		}
	}
}

func TestFewerPointsThanDimensionsGiveOnlyALowerBound(t *testing.T) {
	for _, n := range []int{12, 30} {
		if r := measured(t, draw(n, 50, bell)); r.Interval[1] != 50 || r.Plateau != nil {
			t.Errorf("%d points of dimension 50 gave %v, on the plateau %v", n, r.Interval, r.Plateau)
		}
	}
}

func TestNearCopiesCountOnce(t *testing.T) {
	points := draw(500, 60, skewedTable)
	want := measured(t, points)
	for name, c := range map[string]struct {
		rows, times int
		jitter      float64
	}{
		"below single precision": {500, 1, 1e-12}, "in the last digits": {300, 1, 1e-7},
		"of one row": {1, 200, 1e-7}, "with noise": {500, 4, 0.01},
	} {
		copies := draw(c.rows*c.times, points.Dim, bell)
		for i, x := range copies.Rows() {
			floats.AddScaledTo(x, points.At(i%c.rows), c.jitter, x)
		}
		r := measured(t, cloud.Cloud{Dim: points.Dim, Coords: slices.Concat(points.Coords, copies.Coords)})
		if math.Abs(float64(r.PointsUsed-500)) > 10 || math.Abs(r.Dimension/want.Dimension-1) > 0.05 {
			t.Errorf("copies %s: %d points of dimension %g, want 500 of %g", name, r.PointsUsed, r.Dimension, want.Dimension)
		}
	}
	if r := measured(t, draw(3000, 2, sphere)); r.Duplicates > 0 {
		t.Errorf("%d of a circle's random points were taken for copies", r.Duplicates)
	}
}

func TestNoiseInManyColumnsDoesNotFillAShapesSpan(t *testing.T) {
	for want, shape := range map[float64]func(u, v, w float64) []float64{
		2: func(u, v, _ float64) []float64 {
			turn := 1.5 * math.Pi * (1 + 2*u)
			return []float64{turn * math.Cos(turn), 21 * v, turn * math.Sin(turn)}
		},
		3: func(u, v, w float64) []float64 { return []float64{21 * u, 21 * v, 21 * w} },
	} {
		points := testshapes.Turn(draw(2500, 3, func(x []float64, random *rand.Rand) {
			copy(x, shape(random.Float64(), random.Float64(), random.Float64()))
		}), 100, 1)
		floats.AddScaled(points.Coords, 0.5, draw(2500, 100, bell).Coords)
		r := measured(t, points)
		if r.Dimension != want || r.Span != 100 || r.Noise == nil || math.Abs(*r.Noise-0.5) > 0.05 {
			t.Errorf("want dimension %g under noise 0.5, and got %+v", want, r)
		}
	}
}

func TestTheEdgeOfANoisySolidIsNotItsSurface(t *testing.T) {
	solid := testshapes.RandomManifold(3021, 2500, 5)
	solid.AddColumnNoise(0.2, 1)
	if r := measured(t, solid.Points); r.Dimension != 5 {
		t.Errorf("%s has dimension 5, and got %g", solid.Name, r.Dimension)
	}
}

func TestAGapAtTheFinestScaleAloneIsNoPlateau(t *testing.T) {
	// Short, straight tracks lie scattered through a cube.
	points, ends := draw(1800, 6, cube), draw(120, 12, cube)
	for i, x := range points.Rows() {
		track := ends.At(i % ends.Len())
		floats.AddScaledTo(x, track[:6], 0.4*x[0], track[6:])
	}
	if r := measured(t, points); r.Plateau != nil || r.Interval[1]-r.Interval[0] <= 2*leastMargin {
		t.Errorf("got %g in %v by %s, on the plateau %v", r.Dimension, r.Interval, r.Method, r.Plateau)
	}
}

func TestLabelsStayWithTheirRowsPastGaps(t *testing.T) {
	var text strings.Builder
	text.WriteString("a,b,c,kind\n1.5,,2,line\n1.5,2.5,3.5,lone\n")
	for i, x := range draw(600, 3, sphere).Rows() {
		kind := "shell"
		if i%2 == 0 {
			kind, x[1], x[2] = "line", x[0]+5, 2*x[0]
		}
		for _, v := range x {
			text.WriteString(pointfile.NumberText(v) + ",")
		}
		text.WriteString(kind + "\n")
	}
	cells, err := pointfile.Read(strings.NewReader(text.String()), pointfile.Options{Cells: true, SkipGaps: true})
	check(t, err)
	data, err := Label(cells, "")
	check(t, err)
	r, err := data.Measure(t.Context(), Options{})
	check(t, err)
	c := r.Classes
	if len(c) != 3 || *c[0].Dimension != 1 || c[0].Rows != 300 || c[1].Dimension != nil || *c[2].Dimension != 2 {
		t.Errorf("the classes are %+v", c)
	}
}

func TestSearchAgreesWithBruteForce(t *testing.T) {
	const anchors, levels, size = 7, 3, 10
	c, _, err := censusAndSample(t.Context(), InMemory(draw(700, 400, bell)))
	check(t, err)
	s, err := newSpace(c, plainMetric(400))
	check(t, err)
	near, err := s.search(t.Context(), anchors, levels, size, func(float64) {})
	check(t, err)
	for anchor := range anchors {
		for level, among := range []int{700, 175, 43} {
			var all []float64
			for _, x := range s.held.Head(among).Rows() {
				all = append(all, floats.Distance(x, s.held.At(anchor), 2))
			}
			slices.Sort(all)
			for k, found := range near[anchor].levels[level] {
				if math.Abs(found.Distance-all[k+1]) > 1e-4 {
					t.Fatalf("anchor %d, level %d: neighbour %d is at %g, not %g", anchor, level, k, found.Distance, all[k+1])
				}
			}
		}
	}
}

func TestConcentrationIsUnbiasedAmongFewPoints(t *testing.T) {
	const dim, groups = 100, 200
	points, sum := draw(groups*12, dim, bell), 0.0
	for i := range groups {
		sum += concentration(points.Slice(12*i, 12*i+12))
	}
	if spread := groups / sum; math.Abs(spread/dim-1) > 0.05 {
		t.Errorf("twelve points of %d dimensions show %g", dim, spread)
	}
}

// Any small cloud, with ties, twins and wild values, gets finite answers or an error.
func TestOddCloudsGiveFiniteAnswers(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 1))
		levels, wild := float64(2+random.IntN(4)), math.Pow(10, float64(random.IntN(300)-100))
		points := draw(5+random.IntN(70), 1+random.IntN(40), func(x []float64, _ *rand.Rand) {
			for j := range x {
				x[j] = []float64{x[j], math.Floor(levels * random.Float64()), math.Round(x[j] / 4), x[0]}[seed%4]
			}
		})
		points.Coords[0] *= wild
		r, err := Measure(t.Context(), InMemory(points), Options{})
		if errors.Is(err, ErrTooFewPoints) {
			continue
		}
		check(t, err)
		locals, err := r.PerRow(t.Context(), Options{})
		check(t, err)
		total := floats.Sum(locals.Coords) + r.Range[1] + r.Scales[0].Scale + r.Scales[0].Stderr
		if math.IsNaN(0*total) || !(r.Interval[0] <= r.Dimension && r.Dimension <= r.Interval[1]) || r.Dimension > float64(points.Dim) {
			t.Errorf("seed %d: %+v", seed, r)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	broken := draw(50, 3, bell)
	broken.Coords[40] = math.Inf(1)
	if _, err := Measure(t.Context(), InMemory(broken), Options{}); !errors.Is(err, ErrNotFinite) {
		t.Errorf("an infinity gives %v", err)
	}
	if _, err := Measure(t.Context(), InMemory(cloud.New(50, 3)), Options{}); !errors.Is(err, ErrTooFewPoints) {
		t.Errorf("equal rows give %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	options := Options{Progress: func(_ string, done float64) {
		if done > 0 {
			cancel()
		}
	}}
	defer cancel()
	if _, err := Measure(ctx, InMemory(draw(500, 3, bell)), options); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %v", err)
	}
}
