package embedding

import (
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

// nearAtOnce is the most local pairs that are gathered at a time. A hub has many more.
const nearAtOnce = 32

// A shard sums an objective over some of the nodes.
type shard struct {
	*objective
	loss, distortion float64
	// For each part: the loss's derivative in the logarithm of its squared distances, and what the landmarks
	// have added up.
	growth     []float64
	columnSums [][]float64

	// The rest is scratch, for one node against a row of others.
	targets, total, rates, weights, unused []float64
	squares, slopes, gathered              [][]float64
	others                                 [][]float64
	stride                                 int
}

func newShard(o *objective) *shard {
	row := func() []float64 { return make([]float64, max(padded(o.landmarks), nearAtOnce)) }
	s := &shard{objective: o, targets: row(), total: row(), rates: row(), others: make([][]float64, len(o.parts))}
	s.growth = make([]float64, len(o.parts))
	widest := 0
	for _, p := range o.parts {
		s.columnSums = append(s.columnSums, make([]float64, len(p.columns)))
		s.gathered = append(s.gathered, make([]float64, p.width*nearAtOnce))
		s.squares, s.slopes = append(s.squares, row()), append(s.slopes, row())
		widest = max(widest, p.width)
	}
	s.weights, s.unused = make([]float64, widest), make([]float64, widest*nearAtOnce)
	return s
}

func (s *shard) reset() {
	s.loss, s.distortion = 0, 0
	clear(s.growth)
	for _, sums := range s.columnSums {
		clear(sums)
	}
}

// faceLandmarks measures node i against the first count landmarks.
func (s *shard) faceLandmarks(i, count int) {
	s.targets, s.stride = s.targets[:padded(count)], padded(s.landmarks)
	clear(s.targets[copy(s.targets, s.row(i)[:count]):])
	for f := range s.parts {
		s.others[f] = s.parts[f].columns
	}
	s.measure(i)
}

// faceNear measures node i against its local partners, and calls use for each batch of them.
func (s *shard) faceNear(i int, use func()) {
	var rest []neighbours.Neighbour
	if s.near != nil {
		rest = s.near[i]
	}
	for len(rest) > 0 {
		batch := rest[:min(len(rest), nearAtOnce)]
		rest = rest[len(batch):]
		s.targets, s.stride = s.targets[:padded(len(batch))], nearAtOnce
		clear(s.targets)
		copy(s.others, s.gathered)
		for j, to := range batch {
			s.targets[j] = to.Distance
			for f, gathered := range s.gathered {
				for k, value := range s.parts[f].lift(to.Index) {
					gathered[k*nearAtOnce+j] = value
				}
			}
		}
		s.measure(i)
		use()
	}
}

// measure sets each part's squared distances and their slopes in the squared chords, and the total of the squares.
func (s *shard) measure(i int) {
	n := len(s.targets)
	s.total = s.total[:n]
	clear(s.total)
	for f := range s.parts {
		p := &s.parts[f]
		lift, weights, squares := p.lift(i), s.weights[:p.width], s.squares[f][:n]
		weights[0], weights[1] = 2*lift[1], 2-2*p.curvature*lift[1]
		for k := 2; k < p.width; k++ {
			weights[k] = -2 * lift[k]
		}
		clear(squares)
		kernel.Combine(squares, weights, s.others[f], s.stride)
		kernel.Arcs(squares, s.slopes[f], p.curvature, p.halvings)
		kernel.Axpy(s.total, 1, squares)
	}
}

// pull adds up the pairs of node i with the landmarks before it, and with its local partners.
func (s *shard) pull(i int) {
	for f := range s.parts {
		p := &s.parts[f]
		clear(p.sums[i*p.width:][:p.width])
	}
	s.faceLandmarks(i, min(i, s.landmarks))
	loss, distortion := kernel.Misfit(s.total, s.targets, s.softness, shortest)
	s.loss += loss
	s.distortion += distortion
	for f := range s.parts {
		s.growth[f] += s.exchange(i, f, s.columnSums[f])
	}
	// A local pair is met from both its ends, and each takes half its loss.
	s.faceNear(i, func() {
		loss, _ := kernel.Misfit(s.total, s.targets, s.softness, shortest)
		s.loss += nearWeight * loss / 2
		for j := range s.total {
			s.total[j] *= nearWeight
		}
		for f := range s.parts {
			s.growth[f] += s.exchange(i, f, s.unused) / 2
		}
	})
}

// exchange adds up a part's lifts, weighted by the loss's derivative in each squared chord. It returns the growth.
func (s *shard) exchange(i, f int, otherSums []float64) float64 {
	p, weights := &s.parts[f], s.slopes[f][:len(s.total)]
	growth := kernel.Weigh(weights, s.total, s.squares[f])
	kernel.Exchange(p.sums[i*p.width:][:p.width], otherSums, p.lift(i), s.others[f], weights, s.stride)
	return growth
}
