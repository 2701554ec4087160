package space

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var signatures = []string{
	"e3", "t1", "t3", "s1", "s2", "s2:0.25", "s5:3", "h1", "h2", "h2:-0.25", "h4:-2", "p2", "p3:-0.3", "d2", "d3:2.5",
	"u3", "u3:1e-12", "u3:-1e-12", "u2:0.7", "u2:-0.7", "s2:1e-4", "h2:-1e-4", "e2,h2:-0.25,s2:0.25", "t2,p2,u1,d2,s3",
	"so3", "so3:0.7", "e3,so3", "so3,so3",
}

func mustParse(t testing.TB, signature string) Space {
	t.Helper()
	s, err := Parse(signature)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// trial is a space with random points and tangent vectors, all well short of any cut locus.
type trial struct {
	*testing.T
	Space
	random  *rand.Rand
	x, y, z []float64
	u, v    []float64 // at x
}

func (c trial) apply(operation func(dst, a, b []float64), a, b []float64) []float64 {
	dst := make([]float64, c.Width())
	operation(dst, a, b)
	return dst
}

func (c trial) carry(x, y, v []float64) []float64 {
	dst := make([]float64, c.Width())
	c.Transport(dst, x, y, v)
	return dst
}

func (c trial) near(mean []float64, deviation float64) []float64 {
	x := make([]float64, c.Width())
	c.SampleWrappedNormal(x, mean, deviation, c.random)
	return x
}

func (c trial) equal(law string, got, want, tolerance float64) {
	c.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		c.Fatalf("%s: got %g, want %g", law, got, want)
	}
}

func (c trial) same(law string, got, want []float64) {
	c.Helper()
	c.equal(law, floats.Distance(got, want, 2), 0, 1e-8*(1+floats.Norm(want, 2)))
}

func scaled(by float64, v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), by, v) }

func forEverySpace(t *testing.T, law func(trial)) {
	for _, signature := range signatures {
		t.Run(signature, func(t *testing.T) {
			c := trial{T: t, Space: mustParse(t, signature), random: rand.New(rand.NewPCG(1, 2))}
			for range 20 {
				c.x = c.near(c.Origin(), 0.5)
				c.y, c.z = c.near(c.x, 0.3), c.near(c.x, 0.3)
				c.u, c.v = c.apply(c.Log, c.x, c.y), c.apply(c.Log, c.x, c.z)
				law(c)
			}
		})
	}
}

func TestExpAndLogAreInverseAndFollowGeodesics(t *testing.T) {
	forEverySpace(t, func(c trial) {
		d := c.Distance(c.x, c.y)
		c.same("exp of log", c.apply(c.Exp, c.x, c.u), c.y)
		c.same("log to itself", c.apply(c.Log, c.x, c.x), make([]float64, c.Width()))
		c.equal("length of log", math.Sqrt(c.Inner(c.x, c.u, c.u)), d, 1e-9)
		third := c.apply(c.Exp, c.x, scaled(1.0/3, c.u))
		c.equal("first third", c.Distance(c.x, third), d/3, 1e-9)
		c.equal("the rest", c.Distance(third, c.y), 2*d/3, 1e-9)
		c.equal("tiny step", c.Distance(c.x, c.apply(c.Exp, c.x, scaled(1e-8, c.u)))/1e-8, d, 1e-4)
		v, back := make([]float64, c.Dim()), make([]float64, c.Width())
		c.LogOrigin(v, c.x)
		c.ExpOrigin(back, v)
		c.same("exp of log at the origin", back, c.x)
		c.equal("orthonormal coordinates", floats.Norm(v, 2), c.Distance(c.Origin(), c.x), 1e-9)
	})
}

func TestDistanceIsAMetric(t *testing.T) {
	forEverySpace(t, func(c trial) {
		far := c.near(c.x, 2)
		c.equal("to itself", c.Distance(c.x, c.x), 0, 0)
		c.equal("symmetry", c.Distance(c.x, far), c.Distance(far, c.x), 1e-12)
		c.equal("triangle", max(0, c.Distance(c.x, far)-c.Distance(c.x, c.y)-c.Distance(c.y, far)), 0, 1e-8)
	})
}

func TestTrianglesObeyTheLawOfCosines(t *testing.T) {
	forEverySpace(t, func(c trial) {
		if len(c.parts) > 1 {
			return
		}
		k := curvature(c.parts[0].Curvature)
		sn := func(r float64) float64 { return r * k.sinRatio(r) }
		a, b := c.Distance(c.x, c.y), c.Distance(c.x, c.z)
		cosine := c.Inner(c.x, c.u, c.v) / (a * b)
		c.equal("haversines", math.Pow(sn(c.Distance(c.y, c.z)/2), 2), math.Pow(sn((a-b)/2), 2)+sn(a)*sn(b)*(1-cosine)/2, 1e-9)
	})
}

func TestTransportIsAnIsometryAlongTheGeodesic(t *testing.T) {
	forEverySpace(t, func(c trial) {
		u, v := c.carry(c.x, c.y, c.u), c.carry(c.x, c.y, c.v)
		c.same("velocity", scaled(-1, u), c.apply(c.Log, c.y, c.x))
		c.same("stays tangent", c.apply(c.Tangent, c.y, v), v)
		c.equal("angles", c.Inner(c.y, u, v), c.Inner(c.x, c.u, c.v), 1e-9)
		c.equal("lengths", c.Inner(c.y, v, v), c.Inner(c.x, c.v, c.v), 1e-9)
		c.same("there and back", c.carry(c.y, c.x, v), c.v)
		middle := c.apply(c.Exp, c.x, scaled(0.5, c.u))
		c.same("in two legs", c.carry(middle, c.y, c.carry(c.x, middle, c.v)), v)
	})
}

func TestProjectionsAreIdempotentAndResultsMayOverwriteArguments(t *testing.T) {
	forEverySpace(t, func(c trial) {
		project := func(dst, x, _ []float64) { c.Project(dst, x) }
		c.same("on the manifold", c.apply(project, c.x, nil), c.x)
		once := c.apply(project, normals(c.Width(), 3, c.random), nil)
		c.same("point", c.apply(project, once, nil), once)
		v := c.apply(c.Tangent, c.x, normals(c.Width(), 1, c.random))
		c.same("tangent", c.apply(c.Tangent, c.x, v), v)
		x, y := scaled(1, c.x), scaled(1, c.y)
		c.Exp(x, x, c.u)
		c.Log(y, c.x, y)
		c.same("exp in place", x, c.y)
		c.same("log in place", y, c.u)
	})
}

// The divergence is the sum over an orthonormal frame of the covariant derivatives' own components.
func TestDivergenceMatchesCovariantDifferences(t *testing.T) {
	forEverySpace(t, func(c trial) {
		const h = 1e-4
		width := c.Width()
		jacobian := normals(width*width, 1, c.random)
		field := func(x []float64) []float64 {
			var f mat.VecDense
			f.MulVec(mat.NewDense(width, width, jacobian), mat.NewVecDense(width, x))
			return f.RawVector().Data
		}
		var want float64
		for i := range c.Dim() {
			axis := make([]float64, c.Dim())
			axis[i] = 1
			e := c.carry(c.Origin(), c.x, c.tangentAtOrigin(axis))
			for _, side := range []float64{-h, h} {
				y := c.apply(c.Exp, c.x, scaled(side, e))
				want += c.Inner(c.x, e, c.carry(y, c.x, c.apply(c.Tangent, y, field(y)))) / (2 * side)
			}
		}
		c.equal("divergence", c.Divergence(c.x, field(c.x), jacobian), want, 1e-5)
	})
}

// E_q[p/q] = 1 holds only where q's sampler fits its density and p's mass matches q's.
func TestDensitiesFitTheirSamplers(t *testing.T) {
	for _, signature := range []string{"e2", "t2", "s1:4", "s2:3", "s3", "h2:-2", "h3", "p2:-0.5", "d2:3", "u2", "u2:-1e-9", "e1,h2,s2", "so3", "so3:1"} {
		c := trial{T: t, Space: mustParse(t, signature), random: rand.New(rand.NewPCG(3, 4))}
		const n = 40000
		mean, x := c.near(c.Origin(), 0.2), make([]float64, c.Width())
		var normalOverPrior, narrowOverWide float64
		for range n {
			c.SamplePrior(x, 1.2, c.random)
			normalOverPrior += math.Exp(c.LogWrappedNormal(x, mean, 0.8)-c.LogPrior(x, 1.2)) / n
			x = c.near(mean, 1.5)
			narrowOverWide += math.Exp(c.LogWrappedNormal(x, mean, 1)-c.LogWrappedNormal(x, mean, 1.5)) / n
		}
		c.equal(signature+" prior", normalOverPrior, 1, 0.04)
		c.equal(signature+" wrapped normal", narrowOverWide, 1, 0.03)
	}
}

func TestModelsOfOneSpaceAgreeAndPassThroughZero(t *testing.T) {
	a, b := []float64{0.3, -0.8}, []float64{1.1, 0.4}
	distance := func(signature string) float64 {
		s := mustParse(t, signature)
		x, y := make([]float64, s.Width()), make([]float64, s.Width())
		s.ExpOrigin(x, a)
		s.ExpOrigin(y, b)
		return s.Distance(x, y)
	}
	for _, same := range [][]string{{"s2:0.4", "d2:0.4", "u2:0.4"}, {"h2:-3", "p2:-3", "u2:-3"}, {"e2", "u2", "u2:1e-11", "u2:-1e-11", "s2:1e-11"}} {
		for _, other := range same[1:] {
			trial{T: t}.equal(other+" against "+same[0], distance(other), distance(same[0]), 1e-9)
		}
	}
}

func TestLogReachesAnAntipode(t *testing.T) {
	c := trial{T: t, Space: mustParse(t, "s2:0.25")}
	x, y := []float64{2, 0, 0}, []float64{-2, 0, 0}
	c.same("exp of log", c.apply(c.Exp, x, c.apply(c.Log, x, y)), y)
}
