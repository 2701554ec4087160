package riemann

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// A sketch goes in legs of this length in λ, at first with this tolerance.
	sketchLeg, sketchTolerance = 1.5, 0.05
	// Above roughTolerance, three stages a step are cheaper than six.
	roughTolerance = 0.005
	// Paths join within a cell of this share of the noise's spread, unless the log-density bends
	// between them by more than sketchBend nats.
	sketchCell, sketchBend = 0.7, 0.5
)

// A sketchPath goes on for itself and for the paths that have joined it.
type sketchPath struct {
	*flowPath
	// rows are the points that it stands for, its own first.
	rows []int
}

// SketchLogLikelihood is LogLikelihood to a few hundredths of a nat on average, for the many points of a picture
// of a surface. Noise smooths the density, so paths that come closer than its spread go on as one,
// and the score between them gives their difference. progress may be nil.
func (m Model) SketchLogLikelihood(ctx context.Context, points cloud.Cloud, progress func(stage string, done float64)) ([]float64, error) {
	x, logDensity := m.Chart.ToStandard(points)
	f, paths := m.flow(sketchTolerance), make([]*sketchPath, x.Len())
	for i := range paths {
		paths[i] = &sketchPath{newFlowPath(x.At(i)), []int{i}}
		paths[i].stride = sketchLeg
	}
	for f.until = 0; f.until < f.clock.end; paths = f.join(paths, logDensity) {
		if progress != nil {
			progress("drawing the density", f.until/f.clock.end)
		}
		f.until = min(f.until+sketchLeg, f.clock.end)
		// A path's error is shared by all that have joined it, and would show as a patch.
		left := float64(len(paths)) / float64(x.Len())
		f.tolerance = max(Tolerance, sketchTolerance*left*left)
		if f.method = dormandPrince; f.tolerance > roughTolerance {
			f.method = bogackiShampine
		}
		leg := make([]*flowPath, len(paths))
		for i, path := range paths {
			leg[i] = path.flowPath
		}
		if err := f.follow(ctx, leg); err != nil {
			return nil, err
		}
	}
	for _, path := range paths {
		path.credit(logDensity, f.logDensity(path.flowPath))
	}
	return logDensity, nil
}

func (p *sketchPath) credit(logDensity []float64, nats float64) {
	for _, row := range p.rows {
		logDensity[row] += nats
	}
}

// join returns the paths that must go on, and credits the others with their lead over those that they join.
func (f flow) join(paths []*sketchPath, logDensity []float64) []*sketchPath {
	variance, width := f.clock.rate(f.until), f.process.Width()
	side, gap := sketchCell*min(math.Sqrt(variance), 0.5), make([]float64, width)
	// A path's slope is −variance/2 times the score.
	rise := func(p *sketchPath) float64 { return -2 / variance * floats.Dot(p.slopes.At(0)[:width], gap) }
	leaders := map[[3]float64][]*sketchPath{}
	return slices.DeleteFunc(paths, func(path *sketchPath) bool {
		var cell [3]float64
		for i, value := range path.place()[:min(width, len(cell))] {
			cell[i] = math.Floor(value / side)
		}
		for _, leader := range leaders[cell] {
			floats.SubTo(gap, path.place(), leader.place())
			if here, there := rise(path), rise(leader); math.Abs(here-there) < sketchBend && floats.Norm(gap, 2) < 2*side {
				path.credit(logDensity, path.gain()-leader.gain()+(here+there)/2)
				leader.rows = append(leader.rows, path.rows...)
				return true
			}
		}
		leaders[cell] = append(leaders[cell], path)
		return false
	})
}
