package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/tubular/tubular/geometry/shape"
)

type sphere shape.Sphere

// On a sphere the posterior is von Mises–Fisher, with concentration radius·‖x‖/σ².
func (s sphere) mean(foot, x []float64, _, sigma float64) {
	concentration := s.Radius * floats.Norm(x, 2) / (sigma * sigma)
	floats.Scale(besselRatio(float64(s.N+1)/2, concentration), foot)
}

// A turn is a direction, cos + i·sin, so that a product steps round a circle without trigonometry.
type turn = complex128

func turnBy(angle float64) turn {
	sin, cos := math.Sincos(angle)
	return complex(cos, sin)
}

// periodicNodes is the number of equal steps round a circle that integrate exp(κ·cos t) to 1e-9:
// the trapezoid rule's error is about exp(−nodes²/2κ).
func periodicNodes(kappa float64) float64 { return 8 + 6.5*math.Sqrt(kappa) }

type ellipse shape.Ellipse

// The ellipse's four quadrants fold onto the one that holds x, where the weight has a single
// peak. The midpoint rule walks away from that peak until the weight is gone.
func (e ellipse) mean(foot, x []float64, gap, sigma float64) {
	u, v, precision := math.Abs(x[0]), math.Abs(x[1]), 1/(sigma*sigma)
	major := max(e.A, e.B)
	// A thin ellipse's speed changes quickly at its tips, and needs nodes of its own.
	forTips := min(14*major/min(e.A, e.B), 8192)
	nodes := int((periodicNodes((major*major+u*e.A+v*e.B)*precision)+forTips)/4) + 1
	width := math.Pi / 2 / float64(nodes)
	peak := min(int(math.Atan2(math.Abs(foot[1])/e.B, math.Abs(foot[0])/e.A)/width), nodes-1)
	var total, sumU, sumV float64
	walk := func(at, step turn, count int) {
		for range count {
			cos, sin := real(at), imag(at)
			p, q := e.A*cos, e.B*sin
			exponent := (gap*gap - (u-p)*(u-p) - (v-q)*(v-q)) * precision / 2
			if exponent < -negligible {
				return
			}
			weight := math.Exp(exponent) * math.Sqrt(e.A*e.A*sin*sin+e.B*e.B*cos*cos)
			mirrorU, mirrorV := decayed(2*u*p*precision), decayed(2*v*q*precision)
			total += weight * (1 + mirrorU) * (1 + mirrorV)
			sumU += weight * (1 - mirrorU) * (1 + mirrorV) * p
			sumV += weight * (1 + mirrorU) * (1 - mirrorV) * q
			at *= step
		}
	}
	first, step := turnBy((float64(peak)+0.5)*width), turnBy(width)
	back := complex(real(step), -imag(step))
	walk(first, step, nodes-peak)
	walk(first*back, back, peak)
	foot[0], foot[1] = math.Copysign(sumU/total, x[0]), math.Copysign(sumV/total, x[1])
}

func decayed(exponent float64) float64 {
	if exponent > negligible {
		return 0
	}
	return math.Exp(-exponent)
}

type torus shape.Torus

// Round the axis the integral is a Bessel function. Round the tube the trapezoid rule walks
// away from the nearest point until the weight is gone.
func (t torus) mean(foot, x []float64, gap, sigma float64) {
	s, z, precision := math.Hypot(x[0], x[1]), x[2], 1/(sigma*sigma)
	nodes := int(periodicNodes(t.Minor * (max(t.Major, s) + math.Abs(z)) * precision))
	var total, sumS, sumZ float64
	walk := func(at, step turn, count int) {
		for range count {
			ring, height := t.Major+t.Minor*real(at), t.Minor*imag(at)
			exponent := (gap*gap - (s-ring)*(s-ring) - (z-height)*(z-height)) * precision / 2
			if exponent < -negligible {
				return
			}
			weight := ring * math.Exp(exponent)
			i0, i1 := scaledBessel(s * ring * precision)
			total += weight * i0
			sumS += weight * i1 * ring
			sumZ += weight * i0 * height
			at *= step
		}
	}
	footRing := math.Hypot(foot[0], foot[1])
	first, step := complex((footRing-t.Major)/t.Minor, foot[2]/t.Minor), turnBy(2*math.Pi/float64(nodes))
	back := complex(real(step), -imag(step))
	walk(first, step, nodes-nodes/2)
	walk(first*back, back, nodes/2)
	shrink := sumS / total / footRing
	foot[0], foot[1], foot[2] = foot[0]*shrink, foot[1]*shrink, sumZ/total
}

type arcs [2]shape.Arc

// legendre is a Gauss–Legendre rule on [0, 1].
type legendre struct{ nodes, weights []float64 }

func newLegendre(n int) legendre {
	rule := legendre{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(rule.nodes, rule.weights, 0, 1)
	return rule
}

var gentleRule, peakedRule = newLegendre(6), newLegendre(24)

// At an angle δ from x, a point of radius r is (‖x‖ − r)² + 4‖x‖r·sin²(δ/2) away, squared. That
// gives the stretch of each arc that carries weight, and a Gauss–Legendre rule covers it.
func (a arcs) mean(foot, x []float64, gap, sigma float64) {
	s, bearing, precision := math.Hypot(x[0], x[1]), math.Atan2(x[1], x[0]), 1/(sigma*sigma)
	var total float64
	var sum complex128
	for _, arc := range a {
		head, kappa := (gap*gap-(s-arc.Radius)*(s-arc.Radius))*precision/2, s*arc.Radius*precision
		if head <= -negligible {
			continue
		}
		window := 2 * math.Asin(math.Sqrt(min((head+negligible)/(2*kappa), 1)))
		for _, peak := range [...]float64{bearing, bearing + 2*math.Pi} {
			from, to := max(arc.From-peak, -window), min(arc.To-peak, window)
			if from >= to {
				continue
			}
			rule := peakedRule
			if kappa*(to-from) < 2 {
				rule = gentleRule
			}
			for k, node := range rule.nodes {
				half := turnBy((from + (to-from)*node) / 2)
				weight := rule.weights[k] * (to - from) * arc.Radius * math.Exp(head-2*kappa*imag(half)*imag(half))
				total += weight
				sum += complex(weight*arc.Radius, 0) * half * half
			}
		}
	}
	// Beyond an arc's end a tiny σ leaves no stretch at all, and the end is the answer.
	if total > 0 {
		sum *= turnBy(bearing)
		foot[0], foot[1] = real(sum)/total, imag(sum)/total
	}
}
