package dimension

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// A reading is what some anchors' neighbourhoods show at one scale.
type reading struct {
	neighbours, members int
	// depth is log(points/neighbours).
	depth  float64
	radius float64
	// growth is the exponent with which balls fill up, and spread the number of directions that their chords take.
	// Both are the dimension of an endless flat space. Edges lower the first, and curvature raises the second.
	growth, spread float64
	// estimate is the dimension that those two imply, and stderr its sampling error.
	estimate, stderr float64
	// spectra has the variances of the anchors that have them.
	spectra [][]float64
	tangent gap
}

// read pools the views of the given anchors, or of all for nil, at every scale.
func (v *survey) read(anchors []int) []reading {
	readings := make([]reading, len(v.rungs))
	for i, rung := range v.rungs {
		views := rung.views
		if anchors != nil {
			views = make([]view, len(anchors))
			for k, anchor := range anchors {
				views[k] = rung.views[anchor]
			}
		}
		r := &readings[i]
		r.neighbours, r.members = rung.neighbours, rung.members
		r.depth = math.Log(float64(v.len()) / float64(rung.neighbours))
		r.pool(views, float64(v.rank))
		r.tangent = r.findTangent(v.rank)
	}
	return readings
}

func (r *reading) pool(views []view, rank float64) {
	var slownesses, concentrations []float64
	for _, view := range views {
		slownesses = append(slownesses, view.slowness)
		if !math.IsNaN(view.concentration) {
			concentrations = append(concentrations, view.concentration)
		}
		if view.variances != nil {
			r.spectra = append(r.spectra, view.variances)
		}
	}
	r.radius = medianOf(views, func(v view) float64 { return v.radius })
	slowness, scatter := stat.PopMeanStdDev(slownesses, nil)
	// Ties, as on a lattice or among binary columns, can leave no growth to measure.
	slowness = max(slowness, 1/(2*rank))
	r.growth = 1 / slowness
	r.spread = 1 / min(1, max(stat.Mean(concentrations, nil), 1/(2*rank)))
	r.estimate = min(rank, calibrated(r.growth, r.spread, r.depth))
	r.stderr = r.estimate * scatter / slowness / math.Sqrt(float64(len(views)))
}

// dimension is the reading's own answer.
func (r *reading) dimension() float64 {
	if r.tangent.dim > 0 {
		return float64(r.tangent.dim)
	}
	return r.estimate
}
