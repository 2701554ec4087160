package atlas

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// Each chart is compared with the first spreadCharts, which lie all over the shape, and with its
	// nearCharts nearest. A chart is about as wide as the shape is smooth, so those reach well past 2·R1.
	spreadCharts, nearCharts = 1024, 384
	// rivalsKept is the number of charts that bound the tube round each chart.
	rivalsKept = 6
	// significance is the number of standard errors at which a pair of points counts as evidence.
	significance = 4
	// steepCosine is the least cosine, between a chord and the normal space, from which Newton's method starts.
	steepCosine = 0.6
)

// Pair is two points of the shape that bound its radius by 1/Tightness.
type Pair struct {
	X, Y             []float64
	Tightness, Error float64
	// Components are those of the two ends.
	Components [2]int
	// Share is as for a Chart.
	Share float64
	// AtEdge says that the pair is one that the boundary stops from getting tighter.
	AtEdge bool
	// For a contact, Spacing is that of the points at its ends, and Strength the tightness that it proves.
	Spacing, Strength float64

	// meets says that two sheets meet here at an angle, and crosses that both run on.
	meets, crosses bool
	// width is the distance within which another chord is the same one.
	width float64
}

// Pairs are the places where parts of the shape come close.
type Pairs struct {
	// Bottlenecks are normal to the shape at both ends.
	Bottlenecks []Pair
	// Contacts are the local maxima of 2·dist(y − x, TₓM)/‖y − x‖², tightest first. By Federer's
	// theorem, on a smooth closed shape none is tighter than its curvature and bottlenecks allow.
	Contacts []Pair
	// Junctions are places where two sheets meet at an angle, and Crossings those where both run on.
	Junctions, Crossings [][]float64
}

// lead is a pair of charts from which a search starts. The lower its score the better.
type lead struct {
	from, to *Chart
	// under says that the far end is the point of its chart under the near end, and not its seed.
	under bool
	score float64
}

// FindPairs searches the covered atlas for bottlenecks and contacts.
func (a *Atlas) FindPairs(ctx context.Context) (Pairs, error) {
	seeds := cloud.New(len(a.Charts), a.Points.Dim)
	for i, chart := range a.Charts {
		copy(seeds.At(i), chart.Sites[0].Point)
	}
	index, walkers := neighbours.New(seeds), make([]*Walker, parallel.Workers())
	for i := range walkers {
		walkers[i] = a.NewWalker()
	}
	leads := make([][]lead, len(a.Charts))
	err := parallel.For(ctx, len(a.Charts), 32, func(worker, from, to int) {
		search := index.NewSearcher()
		for i := from; i < to; i++ {
			others := slices.Clip(a.Charts[:min(len(a.Charts), spreadCharts)])
			if len(a.Charts) > spreadCharts {
				for _, neighbour := range search.Nearest(seeds.At(i), nearCharts) {
					if neighbour.Index >= spreadCharts {
						others = append(others, a.Charts[neighbour.Index])
					}
				}
			}
			leads[i] = walkers[worker].compare(a.Charts[i], others)
		}
	})
	if err != nil {
		return Pairs{}, err
	}
	var pairs Pairs
	if pairs.Bottlenecks, err = a.bottlenecks(ctx, walkers, slices.Concat(leads...)); err != nil {
		return Pairs{}, err
	}
	err = a.addContacts(ctx, walkers, &pairs)
	pairs.Bottlenecks = slices.DeleteFunc(pairs.Bottlenecks, func(pair Pair) bool {
		if pair.crosses {
			pairs.Crossings = append(pairs.Crossings, pair.X)
		}
		if pair.meets {
			pairs.Junctions = append(pairs.Junctions, pair.X)
		}
		return pair.meets
	})
	return pairs, err
}

// compare sets the chart's rivals, and returns its best leads to a bottleneck.
func (w *Walker) compare(chart *Chart, others []*Chart) []lead {
	var leads, rivals []lead
	x := &chart.Sites[0]
	for _, other := range others {
		y, positionError := other.Sites[0].Point, other.Sites[0].Errors.Position
		chord, alongOther := chordParts(y, x.Point, other.tangents)
		under := alongOther < square(0.6*other.Radius)
		if other == chart || other.overruled || chart.overruled || !under && chord-alongOther < square(steepCosine/2)*chord {
			continue
		}
		if under {
			y = w.y.under(other, x.Point).Orient().Point
			chord, alongOther = chordParts(y, x.Point, w.y.Tangents)
			if positionError = w.y.errors().Position; chord < square(2*(chart.Tolerance()+other.Tolerance())) {
				continue
			}
		}
		_, along := chordParts(x.Point, y, chart.tangents)
		across := max(chord-along, 0)
		if len(rivals) < rivalsKept || 4*across > square(chord*rivals[rivalsKept-1].score) {
			ratio, deviation := w.federer(x.Point, y, chart.tangents, x.Errors, positionError)
			rivals = keepBest(rivals, lead{to: other, score: min(significance*deviation-ratio, 0)}, rivalsKept)
		}
		// The score is the width of a ball through both ends, raised where the chord slants.
		if acrossOther := chord - alongOther; min(across, acrossOther) > square(steepCosine)*chord {
			score := math.Sqrt(chord) * chord / math.Sqrt(across*acrossOther)
			leads = keepBest(leads, lead{from: chart, to: other, under: under, score: score}, 2)
		}
	}
	for _, rival := range rivals {
		chart.rivals = append(chart.rivals, rival.to)
	}
	return leads
}

// keepBest adds a lead to a sorted list of at most count.
func keepBest(best []lead, next lead, count int) []lead {
	if len(best) == count && next.score >= best[count-1].score {
		return best
	}
	at, _ := slices.BinarySearchFunc(best, next, byScore)
	best = slices.Insert(best, at, next)
	return best[:min(len(best), count)]
}

func byScore(a, b lead) int { return cmp.Compare(a.score, b.score) }

// federer returns 2·dist(y − x, TₓM)/‖y − x‖², the curvature of the circle that touches the shape
// at x and passes through y, and its standard error.
func (a *Atlas) federer(x, y []float64, tangents cloud.Cloud, atX patch.Errors, atY float64) (ratio, deviation float64) {
	chord, along := chordParts(x, y, tangents)
	if chord == 0 {
		return 0, math.Inf(1)
	}
	variance := square(atX.Position) + square(atY) + square(atX.Slope)*along
	// Errors in the other normal directions only ever lengthen the distance.
	across := chord - along - (a.Normals-1)*variance
	return 2 * math.Sqrt(max(across, 0)) / chord, 2 * math.Sqrt(variance) / chord
}
