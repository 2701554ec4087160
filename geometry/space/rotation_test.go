package space

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/tubular/tubular/geometry/cloud"
)

func uniformPoints(s Space, n int, random *rand.Rand) cloud.Cloud {
	points := cloud.New(n, s.Width())
	for _, point := range points.Rows() {
		s.SamplePrior(point, 1, random)
	}
	return points
}

func TestDistanceIsTheAngleOfRotationAndIgnoresSigns(t *testing.T) {
	c := trial{T: t, Space: mustParse(t, "so3"), random: rand.New(rand.NewPCG(1, 2))}
	c.equal("uniform rotations", -c.LogPrior(c.Origin(), 1), math.Log(8*math.Pi*math.Pi), 1e-12)
	for range 200 {
		pair := uniformPoints(c.Space, 2, c.random)
		x, y := pair.At(0), pair.At(1)
		a, b := RotationMatrix(x), RotationMatrix(y)
		angle := math.Acos((floats.Dot(a[:], b[:]) - 1) / 2)
		c.equal("angle", c.Distance(x, y), angle, 1e-9)
		c.equal("angle to −y", c.Distance(x, scaled(-1, y)), c.Distance(x, y), 0)
		v := c.apply(c.Log, x, y)
		c.same("log to −y", c.apply(c.Log, x, scaled(-1, y)), v)
		c.same("log from −x", c.apply(c.Log, scaled(-1, x), y), scaled(-1, v))
		c.equal("exp of log", c.Distance(c.apply(c.Exp, x, v), y), 0, 1e-9)
		c.same("velocity", c.carry(x, y, v), scaled(-1, c.apply(c.Log, y, x)))
	}
}

// The kernel is Σ (2l+1)·exp(−2l(l+1)s)·sin((2l+1)r)/sin r over the volume π², at the distance r.
func TestRotationKernelMatchesTheSumOfCharacters(t *testing.T) {
	b, mean := mustParse(t, "so3").Blocks()[0], []float64{-1, 0, 0, 0}
	heat := func(r, time float64) (logDensity, slope, laplacian float64) {
		gradient := make([]float64, 4)
		logDensity, laplacian = b.Heat(gradient, []float64{math.Cos(r), math.Sin(r), 0, 0}, mean, time)
		return logDensity, gradient[1]*math.Cos(r) - gradient[0]*math.Sin(r), laplacian
	}
	for _, time := range []float64{0.002, 0.05, 0.2, 0.6, b.MixingTime} {
		mass := quad.Fixed(func(r float64) float64 {
			logDensity, _, _ := heat(r, time)
			return math.Exp(logDensity) * 4 * math.Pi * math.Sin(r) * math.Sin(r)
		}, 0, math.Pi/2, 200, nil, 0)
		near(t, fmt.Sprint("mass after ", time), mass, 1, 1e-6)
		for _, r := range []float64{math.Sqrt(time) / 2, min(3*math.Sqrt(time), 1.55)} {
			var want float64
			for l := range 200 {
				n := float64(2*l + 1)
				want += n * math.Exp(-(n*n-1)*time/2) * math.Sin(n*r) / math.Sin(r) / (math.Pi * math.Pi)
			}
			const h = 1e-5
			what := fmt.Sprint(" at ", r, " after ", time)
			logDensity, slope, laplacian := heat(r, time)
			ahead, slopeAhead, _ := heat(r+h, time)
			behind, slopeBehind, _ := heat(r-h, time)
			near(t, "log kernel"+what, logDensity, math.Log(want), 5e-3)
			near(t, "slope"+what, slope, (ahead-behind)/(2*h), 1e-4)
			near(t, "Laplacian"+what, laplacian, (slopeAhead-slopeBehind)/(2*h)+2*slope/math.Tan(r), 1e-3)
		}
	}
}

func TestTheMeanOfAHalfTurnSurvivesItsSigns(t *testing.T) {
	s, random, centre := mustParse(t, "so3:1"), rand.New(rand.NewPCG(1, 2)), []float64{0, 0.6, 0, 0.8}
	points := cloud.New(400, s.Width())
	for _, q := range points.Rows() {
		s.SampleWrappedNormal(q, centre, 0.1, random)
		floats.Scale(usualSign(q), q)
	}
	near(t, "the distance from the centre", s.Distance(MeanQuaternion(points), centre), 0, 0.02)
}

func mustRead(t *testing.T, s Space, rows cloud.Cloud, names []string) (Units, cloud.Cloud) {
	t.Helper()
	units, err := NewUnits(s, "", rows, names)
	if err != nil {
		t.Fatal(err)
	}
	points, err := units.Points(rows)
	if err != nil {
		t.Fatal(err)
	}
	return units, points
}

func TestEveryFormOfARotationGivesOnePointAndComesBack(t *testing.T) {
	s, random := mustParse(t, "so3"), rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		axis := r3.Unit(r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()})
		angle := []float64{math.Pi * random.Float64(), math.Pi - 1e-3, 1e-9}[trial%3]
		turn := r3.NewRotation(angle, axis)
		w, x, y, z := turn.Real, turn.Imag, turn.Jmag, turn.Kmag
		byRows, byColumns := mat.DenseCopyOf(turn.Mat()), mat.DenseCopyOf(turn.Mat().T())
		for header, row := range map[string][]float64{
			"qw,qx,qy,qz": {w, x, y, z}, "qx,qy,qz,qw": {x, y, z, w}, "W,X,Y,Z": {w, x, y, z}, "a,b,c,d": {x, y, z, w},
			"q0,q1,q2,q3": {w, x, y, z}, "q1,q2,q3,q4": {x, y, z, w}, "q[0],q[1],q[2],q[3]": {x, y, z, w}, "": {x, y, z, w},
			"q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z []": {w, x, y, z}, "qi,qj,qk,qReal": {x, y, z, w}, "q0,qx,qy,qz": {w, x, y, z},
			"z_rot,w_rot,x_rot,y_rot":             {z, w, x, y},
			"r11,r12,r13,r21,r22,r23,r31,r32,r33": byRows.RawMatrix().Data,
			"m00,m10,m20,m01,m11,m21,m02,m12,m22": byColumns.RawMatrix().Data,
			"a,b,c,d,e,f,g,h,i":                   byRows.RawMatrix().Data,
		} {
			rows := cloud.Cloud{Dim: len(row), Coords: row}
			units, points := mustRead(t, s, rows, strings.Split(header, ","))
			near(t, header+": the point", floats.Distance(points.Coords, []float64{2 * w, 2 * x, 2 * y, 2 * z}, 2), 0, 1e-12)
			floats.Scale(-1, points.Coords)
			near(t, header+": the row", floats.Distance(units.Rows(points).Coords, row, 2), 0, 1e-12)
			rounded := rows.Clone()
			for i, value := range row {
				rounded.Coords[i] = math.Round(1000*value) / 1000
			}
			_, rough := mustRead(t, s, rounded, strings.Split(header, ","))
			near(t, header+": three decimals", s.Distance(rough.Coords, points.Coords), 0, 2e-3)
		}
	}
}

func TestOppositeQuaternionsAreReadAsTheSameBits(t *testing.T) {
	s := mustParse(t, "so3")
	for _, q := range [][]float64{{0.5, -0.5, 0.5, -0.5}, {0, -0.6, 0.8, 0}, {0, 0, 1, 0}, {0.6453, -0.5498, 0.3363, -0.4101}} {
		_, points := mustRead(t, s, cloud.Cloud{Dim: 4, Coords: slices.Concat(q, scaled(-1, q))}, nil)
		if a, b := fmt.Sprint(points.At(0)), fmt.Sprint(points.At(1)); a != b {
			t.Errorf("%v is read as %s, and its opposite as %s", q, a, b)
		}
	}
}

func TestWhatIsNoRotationIsRefusedByItsCause(t *testing.T) {
	for want, row := range map[string][]float64{
		"reflection": {1, 0, 0, 0, 1, 0, 0, 0, -1}, "off the identity": {2, 0, 0, 0, 2, 0, 0, 0, 2},
		"length 0,": {0, 0, 0, 0}, "length 1.1,": {1.1, 0, 0, 0}, "not a number": {math.NaN(), 0, 0, 1},
		"quaternion of 4 columns or a matrix of 9": {0, 0, 1},
	} {
		rows := cloud.Cloud{Dim: len(row), Coords: row}
		units, err := NewUnits(mustParse(t, "so3"), "", rows, nil)
		if err == nil {
			_, err = units.Points(rows)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", row, err, want)
		}
	}
	for _, forms := range [][]RotationForm{{"wxy"}, {"wxyy"}, {""}, {Matrix, Matrix}} {
		if (Units{Space: mustParse(t, "so3"), Rotations: forms}).Check() == nil {
			t.Errorf("the forms %q pass", forms)
		}
	}
}

func TestALaterFileIsReadInItsOwnOrderUnlessTheFirstToldNone(t *testing.T) {
	s, rows := mustParse(t, "e1,so3"), cloud.Cloud{Dim: 5, Coords: []float64{7, 0, 0, 0, 1}}
	named, _ := mustRead(t, s, rows, []string{"t", "qx", "qy", "qz", "qw"})
	unnamed, _ := mustRead(t, s, rows, nil)
	later := []string{"t", "w", "x", "y", "z"}
	if got := named.Sources(later); !slices.Equal(got, []int{0, 2, 3, 4, 1}) {
		t.Errorf("after names, the columns are %v", got)
	}
	if got := unnamed.Sources(later); !slices.Equal(got, []int{0, 1, 2, 3, 4}) {
		t.Errorf("after no names, the columns are %v", got)
	}
}

func FuzzRotationNames(f *testing.F) {
	f.Add("qw,qx,qy,qz")
	f.Add("r11,r12,r13,r21,r22,r23,r31,r32,r33")
	f.Add(",,é,wxyz")
	f.Fuzz(func(t *testing.T, header string) {
		names := strings.Split(header, ",")
		if len(names) != 4 && len(names) != matrixCells {
			return
		}
		if form := namedForm(names); form != "" && (!form.isKnown() || form.columns() != len(names)) {
			t.Errorf("%q gives the form %q", header, form)
		}
	})
}
