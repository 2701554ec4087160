package testshapes

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// A noiseLaw draws the displacement of a point, of scale about 1.
type noiseLaw func(x []float64) []float64

func (law noiseLaw) add(points cloud.Cloud, scale float64) {
	for _, x := range points.Rows() {
		floats.AddScaled(x, scale, law(x))
	}
}

func (law noiseLaw) times(factor func(x []float64) float64) noiseLaw {
	return func(x []float64) []float64 {
		v := law(x)
		floats.Scale(factor(x), v)
		return v
	}
}

func evenNoise(d draws, dim int) noiseLaw {
	return func([]float64) []float64 { return d.normal(dim) }
}

// directionalNoise runs along one direction, or along the rays from a scanner, with little or none across.
func directionalNoise(d draws, points cloud.Cloud) noiseLaw {
	fixed, rays, across := d.direction(points.Dim), d.IntN(2) == 0, max(d.uniform(-0.2, 0.3), 0)
	scanner := floats.ScaleTo(make([]float64, points.Dim), 3*floats.Max(points.Coords), fixed)
	return func(x []float64) []float64 {
		along, v := fixed, d.normal(points.Dim)
		if rays {
			along = floats.SubTo(make([]float64, len(x)), x, scanner)
		}
		floats.Scale(across, v)
		floats.AddScaled(v, d.NormFloat64()/floats.Norm(along, 2), along)
		return v
	}
}

// withHeavyTails makes normal noise Student's t, Laplace's, or a mixture with a few wild points.
func withHeavyTails(d draws, law noiseLaw) noiseLaw {
	freedom := 2 + d.IntN(3)
	student := func([]float64) float64 { return math.Sqrt(float64(freedom)) / floats.Norm(d.normal(freedom), 2) }
	switch d.IntN(4) {
	case 0:
		return law.times(student)
	case 1:
		return func(x []float64) []float64 {
			v := law(x)
			for j := range v {
				v[j] *= student(x)
			}
			return v
		}
	case 2:
		return law.times(func([]float64) float64 { return math.Sqrt(d.ExpFloat64()) })
	}
	share, factor := d.uniform(0.02, 0.15), d.uniform(4, 12)
	return law.times(func([]float64) float64 {
		if d.Float64() < share {
			return factor
		}
		return 1
	})
}

// madeUneven quietens noise up to 50 times: beyond a step, along a slope, or for one of two scanners that overlap.
func madeUneven(d draws, law noiseLaw, points cloud.Cloud) noiseLaw {
	rank, quiet, loudShare := d.ranks(points), 1/d.logUniform(3, 50), d.uniform(0.1, 0.8)
	switch d.IntN(4) {
	case 0:
		return law.times(func(x []float64) float64 { return math.Pow(quiet, rank(x)) })
	case 1:
		rank = func([]float64) float64 { return d.Float64() }
	}
	return law.times(func(x []float64) float64 {
		if rank(x) < loudShare {
			return 1
		}
		return quiet
	})
}
