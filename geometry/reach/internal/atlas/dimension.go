package atlas

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	probeCount = 48
	// clearGap is the ratio of two successive local spreads below which the second is not a tangent.
	// Points that fill their space give about 0.6.
	clearGap = 0.36
	// faintGap does among many points, where those that fill their space give 0.8.
	faintGap = 0.45
	// narrowestProbe and widestProbe bound the neighbours examined at once. Larger scales thin the cloud instead.
	narrowestProbe, widestProbe = 8, 64
	// A second dimension is sought among up to secondLook times the points that show the first.
	secondLook = 16
	// strandShare of the probes must pass one of the strandProbes. Where the density varies, strands show only in part.
	strandShare = 0.3
)

// strandProbes pair a number of neighbours with the ratio of their first two spreads that points
// which fill a plane fall below about once in 30.
var strandProbes = []struct {
	neighbours int
	gap        float64
}{{6, 0.2}, {8, 0.28}, {12, 0.38}, {16, 0.45}}

// Sighting is a dimension that the cloud shows at some scale.
type Sighting struct {
	Dim int
	// Neighbours is the least number of nearest points among which it shows.
	Neighbours int
	// Rows says that fewer points show the rows of a grid or a scan.
	Rows bool
	// DenseRows says that a patch needs many times the Neighbours before it spans enough rows to be accurate.
	DenseRows bool
	// thickness, if not 0, bounds the noise: the scatter of more points is that of several strands.
	thickness float64
	// probes, if any, are points at which a strand stands clear of the others.
	probes []int
}

// Sight lists one or two dimensions that the cloud shows, from the finer scale. It is empty where no
// neighbourhood of any size looks like a plane. The points are in random order.
func Sight(ctx context.Context, points cloud.Cloud, index *neighbours.Index) ([]Sighting, error) {
	near, err := probeNeighbours(ctx, points, index, widestProbe)
	if err != nil {
		return nil, err
	}
	found, err := sightPlanes(ctx, points, near)
	if err != nil {
		return nil, err
	}
	// Strands matter only if they would be taken for a sheet, or not seen at all.
	sheet := Sighting{Neighbours: narrowestProbe}
	switch {
	case len(found) == 0:
	case found[len(found)-1].Dim == 1:
		return found, nil
	case found[0].Dim == 1:
		sheet = found[1]
	default:
		sheet = found[0]
	}
	for _, probe := range strandProbes {
		if probe.neighbours > sheet.Neighbours {
			break
		}
		strands := sightStrands(points, near, probe.neighbours, probe.gap)
		if strands.Dim > 0 {
			return slices.DeleteFunc([]Sighting{strands, sheet}, func(seen Sighting) bool { return seen.Dim == 0 }), nil
		}
	}
	return found, ctx.Err()
}

// sightPlanes doubles the neighbourhoods until they have shown two dimensions, or one for long enough.
func sightPlanes(ctx context.Context, points cloud.Cloud, near [][]int) (found []Sighting, err error) {
	thinned, thinning := points, 1
	for k := narrowestProbe; k == narrowestProbe || 4*k <= points.Len(); k *= 2 {
		if k > widestProbe*thinning {
			thinning *= 4
			thinned = points.Slice(0, points.Len()/thinning)
			near, err = probeNeighbours(ctx, thinned, neighbours.New(thinned), widestProbe)
			if err != nil {
				return nil, err
			}
		}
		gap := clearGap
		if len(found) == 0 && k >= widestProbe {
			gap = faintGap
		}
		dim, thickness, err := clearDimension(ctx, thinned, near, k/thinning, gap)
		if err != nil {
			return nil, err
		}
		seen := Sighting{Dim: dim, Neighbours: k, thickness: thickness}
		switch {
		case len(found) == 0 && dim > 0:
			found = append(found, seen)
		case len(found) == 0:
		case 8*k > points.Len() || k > secondLook*found[0].Neighbours:
			return found, nil
		case dim > 0 && dim != found[0].Dim:
			return append(found, seen), nil
		}
	}
	return found, nil
}

// sightStrands looks among k nearest points for curves that run too close together to show among more.
// Its Dim is 0 if there are none.
func sightStrands(points cloud.Cloud, near [][]int, k int, gap float64) Sighting {
	strands := Sighting{Dim: 1, Neighbours: max(k, narrowestProbe)}
	var widths []float64
	for probe, list := range near {
		spread := LeadingAxes(points.Pick(list[:min(k, len(list))]), 4).Spread
		if len(spread) > 1 && spread[1] < gap*spread[0] {
			widths, strands.probes = append(widths, spread[1]), append(strands.probes, probe)
		}
	}
	if float64(len(widths)) < strandShare*float64(len(near)) {
		return Sighting{}
	}
	strands.thickness = Median(widths)
	return strands
}

// probeNeighbours lists the k nearest points to each of the first few.
func probeNeighbours(ctx context.Context, points cloud.Cloud, index *neighbours.Index, k int) ([][]int, error) {
	near := make([][]int, min(probeCount, points.Len()))
	err := parallel.For(ctx, len(near), 1, func(_, i, _ int) {
		near[i] = indicesOf(index.NewSearcher().Nearest(points.At(i), k))
	})
	return near, err
}

// clearDimension is the least dimension after which the spreads of most k-point neighbourhoods drop,
// or 0. thickness is twice the spread that they drop to.
func clearDimension(ctx context.Context, points cloud.Cloud, near [][]int, k int, gap float64) (dim int, thickness float64, err error) {
	most := min(k/4, points.Dim-1, patch.MaxDim)
	spreads := make([][]float64, len(near))
	err = parallel.For(ctx, len(near), 1, func(_, i, _ int) {
		spreads[i] = LeadingAxes(points.Pick(near[i][:min(k, len(near[i]))]), most+3).Spread
	})
	for dim := 1; dim <= most && err == nil; dim++ {
		ratios := make([]float64, len(spreads))
		for i, spread := range spreads {
			ratios[i] = spread[dim] / max(spread[dim-1], math.SmallestNonzeroFloat64)
		}
		if Median(ratios) < gap {
			return dim, 2 * medianOf(spreads, func(spread []float64) float64 { return spread[dim] }), nil
		}
	}
	return 0, 0, err
}

// Rough describes the cloud at a point that no chart holds, from the principal plane of its k
// nearest: the dimension there, and Federer's ratio over the outer half of them. dim is used where
// the spreads show no gap.
func Rough(points cloud.Cloud, search *neighbours.Searcher, at, k, dim int) (localDim int, radius float64) {
	local := points.Pick(indicesOf(search.Nearest(points.At(at), k)))
	axes := LeadingAxes(local, min(dim, patch.MaxDim)+3)
	localDim = dim
	for d := min(len(axes.Spread)-1, local.Len()/4); d >= 1; d-- {
		if axes.Spread[d] < clearGap/2*axes.Spread[d-1] {
			localDim = d
		}
	}
	tangents := axes.Directions.Slice(0, min(localDim, points.Dim-1, axes.Directions.Len()))
	radius = math.Inf(1)
	for i := local.Len() / 2; i < local.Len(); i++ {
		chord, along := chordParts(points.At(at), local.At(i), tangents)
		radius = min(radius, chord/(2*math.Sqrt(max(chord-along, 0))))
	}
	return localDim, radius
}

// chordParts returns the squared length of y − x, and that of its part along the orthonormal tangents.
func chordParts(x, y []float64, tangents cloud.Cloud) (chord, along float64) {
	y = y[:len(x)]
	for j, v := range x {
		chord += square(y[j] - v)
	}
	for rest := tangents.Coords; len(rest) > 0; rest = rest[len(x):] {
		sum := 0.0
		for j, t := range rest[:len(x)] {
			sum += (y[j] - x[j]) * t
		}
		along += sum * sum
	}
	return chord, along
}

// ClearlyOtherDimension reports whether the cloud round a point is plainly not of the atlas's dimension.
func (w *Walker) ClearlyOtherDimension(point int) bool {
	k := max(2*w.startSize(), w.sighted.Neighbours)
	spread := LeadingAxes(w.Points.Pick(indicesOf(w.search.Nearest(w.Points.At(point), k))), w.Dim+3).Spread
	thinner := w.Dim > 1 && spread[w.Dim-1] < clearGap/2*spread[0]
	return thinner || spread[w.Dim] > max(0.7*spread[w.Dim-1], 3*w.noiseAt(point))
}
