package riemann

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// Sample draws a point of the mixture from each stream, and noises it for the time.
// The vague component, which is there to steer the flow, gives none.
func (m *Mixture) Sample(streams []*rand.Rand, time float64) cloud.Cloud {
	points := cloud.New(len(streams), m.Width())
	for i, stream := range streams {
		m.draw(points.At(i), stream)
	}
	if time > 0 {
		m.noise(points, time, streams)
	}
	return points
}

func (m *Mixture) draw(dst []float64, random *rand.Rand) {
	proposals := m.proposals()
	// The last pick, the vague component's, takes all the weight that the others leave.
	k := kernel.Pick(m.weights[:len(proposals)+1], random)
	if k == len(proposals) && m.factors != nil {
		for _, factor := range m.factors {
			factor.draw(factor.part.Of(dst), random)
		}
		return
	}
	k = min(k, len(proposals)-1)
	a := &m.narrow[k]
	a.drawNormal(dst, proposals[k], random)
	for j, b := range a.heated {
		b.Step(b.Of(dst), b.Of(a.mean), a.times[j], random)
	}
	m.Exp(dst, a.mean, dst)
}

// On a curved block a normal atom's local coordinates have the normal's density times the root of Exp's volume.
// A proposal takes in exp(−Ricci·r²/12) of that, or else a large sphere would refuse nearly every draw.
func (m *Mixture) newProposals() (proposals []*mat.TriDense) {
	for i := range m.narrow {
		if m.envelopes[i].component < m.joint {
			proposals = append(proposals, m.narrow[i].proposal())
		}
	}
	return proposals
}

// proposal is the upper triangular matrix that takes standard normal numbers to those on the atom's axes.
func (a *atom) proposal() *mat.TriDense {
	rank := len(a.variances)
	if rank == 0 {
		return nil
	}
	precision := mat.NewSymDense(rank, nil)
	for i, variance := range a.variances {
		for j := range i + 1 {
			var sum float64
			for _, b := range a.curved {
				sum += b.Ricci / 6 * floats.Dot(b.Of(a.axis(i)), b.Of(a.axis(j)))
			}
			precision.SetSym(i, j, sum)
		}
		precision.SetSym(i, i, precision.At(i, i)+1/variance)
	}
	var factors mat.Cholesky
	var root mat.TriDense
	factors.Factorize(precision)
	_ = root.InverseTri(factors.RawU()) // it only warns of unlike scales, which do a triangle no harm
	return &root
}

// drawNormal writes the tangent vector at the mean that leads to a draw, on the normal blocks.
func (a *atom) drawNormal(dst []float64, proposal *mat.TriDense, random *rand.Rand) {
	normals := make([]float64, len(a.variances))
	for {
		clear(dst)
		for j := len(normals) - 1; j >= 0; j-- {
			normals[j] = random.NormFloat64()
			row := proposal.RawTriangular().Data[j*len(normals):]
			floats.AddScaled(dst, floats.Dot(row[j:len(normals)], normals[j:]), a.axis(j))
		}
		var logChance float64
		for _, b := range a.curved {
			u := b.Of(dst)
			logChance += (b.Bend.LogVolume(u) + b.Ricci*floats.Dot(u, u)/6) / 2
		}
		if !(random.ExpFloat64() < -logChance) {
			return
		}
	}
}
