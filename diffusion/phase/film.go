package phase

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// A Film is a late run on a known shape, stride by stride, in the form that a picture needs.
type Film struct {
	// Steps falls from the start to 0.
	Steps []int `json:"steps"`
	// Noise is √(1 − θ²), the spread of a particle's noise, at each of Steps.
	Noise []float64 `json:"noise"`
	// Outside counts the particles outside the tube at each of Steps.
	Outside []int `json:"outside"`
	// Particles holds, for each step and then each particle, its three coordinates from
	// shape.Known.Place and its distance from the shape in all coordinates.
	Particles []float32 `json:"-"`
}

// Shoot films n particles, from number first on, that start from N(0, I) at a step. They are the
// very particles of Analyse's Standard run from that step, under the same seed.
func Shoot(ctx context.Context, known shape.Known, seed uint64, start, first, n int) (Film, error) {
	if start < 1 || start > diffusion.Steps || first < 0 || n < 1 || n > MaxParticles {
		return Film{}, fmt.Errorf("a film starts at a step from 1 to %d and has 1 to %d particles", diffusion.Steps, MaxParticles)
	}
	s := study{Subject: OfShape(known)}
	film := Film{Steps: append(s.strides(start), 0)}
	film.Outside, film.Particles = make([]int, len(film.Steps)), make([]float32, 0, 4*n*len(film.Steps))
	point, foot, radius := make([]float64, known.Dim()), make([]float64, known.Dim()), known.Radius()
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(known.Dim()), Plan: s.latePlan(start)}
	_, err := sampler.Watch(ctx, s.Denoiser, seed, first, n, func(frame int, x cloud.Cloud) {
		theta := s.thetaAt(film.Steps[frame])
		film.Noise = append(film.Noise, math.Sqrt(1-theta*theta))
		for _, particle := range x.Rows() {
			floats.ScaleTo(point, theta, particle)
			place, distance := known.Place(point), known.Nearest(foot, point)
			film.Particles = append(film.Particles, float32(place[0]), float32(place[1]), float32(place[2]), float32(distance))
			if distance > radius {
				film.Outside[frame]++
			}
		}
	})
	return film, err
}
