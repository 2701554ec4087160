package riemann

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// Examples are noised points on which to train a correction c to a base field. The CT-ELBO falls
// by the mean of Weights·(½‖c‖² + ⟨c, Base⟩ + div c), and −⟨c, Target⟩ has the same mean as div c.
type Examples struct {
	Points         cloud.Cloud
	Times, Weights []float64
	// Base is the base field at the points, and Target the score of the kernel that noised them.
	Base, Target cloud.Cloud
}

// Training draws n examples, an even number, from the training points.
func (f *Fitted) Training(n int, random *rand.Rand) Examples {
	return f.examples(f.source, 0.35, n, random)
}

// Validation draws n examples, an even number, from the held-out points, which are never blurred.
func (f *Fitted) Validation(n int, random *rand.Rand) Examples {
	return f.examples(source{process: f.source.process, points: f.heldOut}, 0.75, n, random)
}

// examples come in pairs with opposite noise, which cancels most of the target's variance at short times.
func (f *Fitted) examples(s source, reach float64, n int, random *rand.Rand) Examples {
	width := s.Width()
	e := Examples{
		Points: cloud.New(n, width), Base: cloud.New(n, width), Target: cloud.New(n, width),
		Times: make([]float64, n), Weights: make([]float64, n),
	}
	move, first := make([]float64, width), random.IntN(s.points.Len())
	noises, drawn := make([]float64, len(s.blocks)), make([]float64, width)
	for i := 0; i < n; i += 2 {
		row := (first + i/2) % s.points.Len()
		x := s.points.At(row)
		s.drawBlur(noises, row, random)
		if s.smooth != nil && random.Float64() < s.smoothShare {
			x = drawn
			s.smooth.draw(x, random)
			clear(noises)
		}
		clock := newClock(max(floats.Min(noises), f.Finest), s.horizon)
		time, weight := clock.draw((float64(i)+2*random.Float64())/float64(n), reach)
		for k, blur := range noises {
			noises[k] = max(blur+time, f.Finest/100)
		}
		s.stepEach(move, x, noises, random)
		for _, j := range []int{i, i + 1} {
			s.Exp(e.Points.At(j), x, move)
			s.kernelScore(e.Target.At(j), e.Points.At(j), x, noises)
			e.Times[j], e.Weights[j] = time, weight
			floats.Scale(-1, move)
		}
	}
	f.Mixture.each(n, func(base *evaluator, i int) {
		base.score(e.Base.At(i), e.Points.At(i), e.Times[i], fittingMargin, false)
	})
	return e
}

// draw turns a uniform number into a time, and gives the inverse of that time's density. Most times fall
// in the clock's first part, whose share is reach: the mixture leaves little to learn towards the prior.
func (c clock) draw(u, reach float64) (time, weight float64) {
	const power = 10
	late := (1 - reach) * math.Pow(u, power-1)
	lambda := c.end * u * (reach + late)
	return c.time(lambda), c.rate(lambda) * c.end * (reach + power*late)
}
