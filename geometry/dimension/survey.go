package dimension

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// The finest neighbourhood has fewestNeighbours points, and each next one twice as many.
	fewestNeighbours = 8
	// mostAnchors bounds the points whose neighbourhoods are examined.
	mostAnchors = 1536
	// The angles are those among angleMembers points of a neighbourhood.
	angleMembers = 24
	// Growth is measured from the ball with 1/growthSpan of the neighbours. That passes over the very
	// nearest, which may be near copies.
	growthSpan = 4
)

// An effort says how much of the cloud a survey examines.
type effort struct {
	// anchors is the number of points whose neighbourhoods are found, with at most members points each.
	anchors, members int
	// angles is the number of anchors that get those too. spectra is that for spectra, or 0 for none.
	angles, spectra int
	// variances, if not 0, cuts the spectra of a scale down to about so many variances in all.
	variances int
	// widest bounds the neighbours.
	widest int
	// mergesCopies looks for near copies, and takes each group of them as one point.
	mergesCopies bool
}

// wholeCloud fixes the growth to about 1.5%. Long spectra vary little between anchors, and cost most.
var wholeCloud = effort{
	anchors: 384, members: 512, angles: 128, widest: math.MaxInt,
	spectra: 64, variances: 1280, mergesCopies: true,
}

// spectraOf is the number of anchors that get a spectrum of the given size.
func (e effort) spectraOf(size int) int {
	const fewest = 3
	if e.variances == 0 {
		return e.spectra
	}
	return min(e.spectra, max(fewest, e.variances/size))
}

// A view is one anchor's neighbourhood at one scale.
type view struct {
	radius float64
	// slowness is log(radius) gained for each log(count): 1/d in d dimensions.
	slowness float64
	// concentration is NaN, and variances nil, for an anchor that did not get them.
	concentration float64
	variances     []float64
	near          []neighbours.Neighbour
}

// A rung is one scale of a survey.
type rung struct {
	// neighbours counts the points within a neighbourhood, of which members are examined.
	neighbours, members int
	views               []view
}

// A survey is the neighbourhoods of some anchors at every scale.
type survey struct {
	*space
	rungs []rung
}

var errTwins = fmt.Errorf("%w: nearly all are equal, to seven digits", ErrTooFewPoints)

func (s *space) survey(ctx context.Context, e effort, progress func(stage string, done float64)) (*survey, error) {
	v, levels := &survey{space: s}, []int{}
	for k := fewestNeighbours; k == fewestNeighbours || k <= min(e.widest, s.len()*2/3); k *= 2 {
		members, level := k, 0
		for members > e.members {
			members, level = members/thinning, level+1
		}
		v.rungs, levels = append(v.rungs, rung{neighbours: k, members: members}), append(levels, level)
	}
	anchors := min(e.anchors, s.len())
	near, err := s.search(ctx, anchors, levels[len(levels)-1]+1, e.members, func(done float64) { progress("finding neighbours", done) })
	if err != nil {
		return nil, err
	}
	if e.mergesCopies {
		merged, err := s.withoutNearCopies(ctx, near)
		if err != nil {
			return nil, err
		}
		if merged != s {
			e.mergesCopies = false
			return merged.survey(ctx, e, progress)
		}
	}
	for i := range v.rungs {
		progress("looking at each scale", float64(i)/float64(len(v.rungs)))
		r := &v.rungs[i]
		r.views = make([]view, anchors)
		spectra, failures := e.spectraOf(min(r.members, s.held.Dim)), make([]error, anchors)
		err := parallel.For(ctx, anchors, 1, func(_, anchor, _ int) {
			list := near[anchor].levels[levels[i]]
			r.views[anchor], failures[anchor] = s.look(list[:min(r.members, len(list))], anchor < e.angles, anchor < spectra)
		})
		for _, failure := range append(failures, err) {
			if errors.Is(failure, errTwins) && i > 0 {
				v.rungs = v.rungs[:i]
				return v, nil
			}
			if failure != nil {
				return nil, failure
			}
		}
	}
	return v, nil
}

func (s *space) look(near []neighbours.Neighbour, withAngles, withSpectrum bool) (view, error) {
	if len(near) < fewestNeighbours {
		return view{}, errTwins
	}
	outer, inner := len(near), len(near)/growthSpan
	v := view{radius: near[outer-1].Distance, concentration: math.NaN(), near: near}
	// The mean log of the volume that holds k neighbours is ψ(k), up to a constant.
	v.slowness = math.Log(v.radius/near[inner-1].Distance) / (mathext.Digamma(float64(outer)) - mathext.Digamma(float64(inner)))
	if withAngles {
		points, err := s.gather(near, angleMembers)
		if err != nil {
			return v, err
		}
		v.concentration = concentration(points)
	}
	if withSpectrum {
		points, err := s.gather(near, len(near))
		if err != nil {
			return v, err
		}
		v.variances = spectrum(points)
	}
	return v, nil
}
