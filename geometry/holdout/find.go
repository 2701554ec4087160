package holdout

import (
	"context"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// sketchDim is the most coordinates in which neighbours are sought. A random projection on so
	// many keeps near rows near and nearly all others far, and a k-d tree is still quick in it.
	sketchDim = 8
	// gapPlace stands for a gap, in a column that runs from 0 to 1.
	gapPlace = -0.5
	// surveySize is the number of rows on which the scale of the groups is sought.
	surveySize = 4096
)

// Find groups rows that repeat one another, exactly or nearly, and with chains set, those that lie
// along one track. Rows that are independent draws, clustered or not, stay apart. Apart from tracks
// that cross, which only the order of the rows can tell apart, that order does not matter.
func Find(ctx context.Context, rows cloud.Cloud, chains bool) (Groups, error) {
	points := sketch(rows)
	exact := exactTwins(points)
	distinct := points.Pick(exact.Firsts())
	near, err := nearGroups(ctx, distinct, chains)
	if err != nil || near.Reason == "" {
		return exact, err
	}
	for row, twin := range exact.Of {
		exact.Of[row] = near.Of[twin]
	}
	return FromLabels(exact.Of, near.Reason), nil
}

// sketch scales each column to its range, so that a group must be tight in all of them whatever
// their units, and projects wide rows on a few random directions.
func sketch(rows cloud.Cloud) cloud.Cloud {
	low := slices.Repeat([]float64{math.Inf(1)}, rows.Dim)
	extent := slices.Repeat([]float64{math.Inf(-1)}, rows.Dim)
	for i := range rows.Len() {
		for j, v := range rows.At(i) {
			if !math.IsNaN(v) {
				low[j], extent[j] = min(low[j], v), max(extent[j], v)
			}
		}
	}
	for j := range extent {
		extent[j] = max(extent[j]-low[j], math.SmallestNonzeroFloat64)
	}
	directions, random := cloud.New(sketchDim, rows.Dim), rand.New(rand.NewPCG(1, 1))
	for k := range directions.Coords {
		directions.Coords[k] = random.NormFloat64()
	}
	points, scaled := cloud.New(rows.Len(), min(rows.Dim, sketchDim)), make([]float64, rows.Dim)
	for i := range rows.Len() {
		floats.Div(floats.SubTo(scaled, rows.At(i), low), extent)
		for j, v := range scaled {
			if math.IsNaN(v) {
				scaled[j] = gapPlace
			}
		}
		copy(points.At(i), scaled)
		for k := 0; rows.Dim > sketchDim && k < sketchDim; k++ {
			points.At(i)[k] = kernel.Dot(scaled, directions.At(k))
		}
	}
	return points
}

// ExactTwins groups rows that are equal.
func ExactTwins(rows cloud.Cloud) Groups { return exactTwins(sketch(rows)) }

// RepeatByChance reports whether rows have so few values that independent ones would often be equal, as they
// then are when each column is shuffled. Their twins are no leak, but what there is to learn. Rows that
// two columns each tell apart are measurements that were listed many times, however few they are.
func RepeatByChance(rows cloud.Cloud) bool {
	const mostRows, often = 50_000, 0.05
	random := rand.New(rand.NewPCG(1, 5))
	shuffled := rows.Subset(mostRows, random)
	if namingColumns(shuffled.Pick(ExactTwins(shuffled).Firsts())) >= 2 {
		return false
	}
	for j := range rows.Dim {
		random.Shuffle(shuffled.Len(), func(a, b int) {
			shuffled.At(a)[j], shuffled.At(b)[j] = shuffled.At(b)[j], shuffled.At(a)[j]
		})
	}
	return float64(ExactTwins(shuffled).Count) < (1-often)*float64(shuffled.Len())
}

// namingColumns counts the columns in which nearly every one of many distinct rows has a value of its own.
func namingColumns(distinct cloud.Cloud) (count int) {
	const leastRows, nearlyAll = 16, 0.9
	for j := 0; j < distinct.Dim && distinct.Len() >= leastRows; j++ {
		values := map[uint64]bool{}
		for i := range distinct.Len() {
			values[math.Float64bits(distinct.At(i)[j])] = true
		}
		if float64(len(values)) >= nearlyAll*float64(distinct.Len()) {
			count++
		}
	}
	return count
}

func exactTwins(points cloud.Cloud) Groups {
	seed, hashes := maphash.MakeSeed(), make([]uint64, points.Len())
	for i := range hashes {
		var key [sketchDim]float64
		copy(key[:], points.At(i))
		hashes[i] = maphash.Comparable(seed, key)
	}
	return FromLabels(hashes, Twins)
}

// nearGroups groups distinct points. A grouping without a reason means that they are all apart.
func nearGroups(ctx context.Context, points cloud.Cloud, chains bool) (Groups, error) {
	if points.Len() < leastGroups {
		return Groups{}, nil
	}
	index := neighbours.New(points)
	whole := spread(points)
	var found Groups
	for _, survey := range surveys(points, index) {
		radius, reason, err := findGap(ctx, survey, whole, chains)
		if err != nil {
			return Groups{}, err
		}
		if reason == "" {
			continue
		}
		// Groups that were thinned for the survey are judged again whole.
		groups, err := link(ctx, points, index, radius)
		if err != nil {
			return Groups{}, err
		}
		if found = groups.judged(points, whole, chains); found.Reason != "" {
			break
		}
	}
	if chains && found.Reason != Chains {
		// Twins that are listed together make runs too.
		runs := trackRuns(points, index)
		if runs.Reason != "" && (found.Reason == "" || 2*runs.Count < found.Count) {
			return runs, nil
		}
	}
	return found, nil
}

// surveys are parts of a large cloud: one scattered, in which large groups show, and one compact,
// in which small groups stay whole.
func surveys(points cloud.Cloud, index *neighbours.Index) []cloud.Cloud {
	if points.Len() <= surveySize {
		return []cloud.Cloud{points}
	}
	scattered := points.Subset(surveySize, rand.New(rand.NewPCG(1, 2)))
	var compact []int
	for _, neighbour := range index.NewSearcher().Nearest(scattered.At(0), surveySize) {
		compact = append(compact, neighbour.Index)
	}
	return []cloud.Cloud{scattered, points.Pick(compact)}
}

// link is single linkage at a radius, nearly: points within a third of it of one that has
// searched do not search, so a dense group costs no more than its size.
func link(ctx context.Context, points cloud.Cloud, index *neighbours.Index, radius float64) (Groups, error) {
	sets, covered, searcher := unionfind.New(points.Len()), make([]bool, points.Len()), index.NewSearcher()
	for k, i := range index.Order() {
		if k%surveySize == 0 && ctx.Err() != nil {
			return Groups{}, ctx.Err()
		}
		if covered[i] {
			continue
		}
		for _, neighbour := range searcher.Within(points.At(i), radius) {
			sets.Join(i, neighbour.Index)
			covered[neighbour.Index] = covered[neighbour.Index] || neighbour.Distance <= radius/3
		}
	}
	sets.Number(func(int) bool { return false })
	return FromLabels(sets, ""), nil
}

// spread is the root mean square distance from the mean.
func spread(points cloud.Cloud) float64 {
	mean, sum := points.Mean(), 0.0
	for i := range points.Len() {
		sum += kernel.SquaredDistance(points.At(i), mean)
	}
	return math.Sqrt(sum / float64(points.Len()))
}
