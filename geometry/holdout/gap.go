package holdout

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// leastGroups is the fewest that leave enough to learn from once some are held out. Fewer
	// clusters than this are the data's shape.
	leastGroups = 10
	// mostGroupShare is the largest share of the rows in one group.
	mostGroupShare = 0.25
	// quietShare marks a gap: a doubling of the linking radius that makes at most this share of the
	// merges of the busiest one before it, and of the groups that are left. Independent draws of even
	// density never fall below a half, and in two dimensions or more stay near 1.
	quietShare = 0.25
	// leastMerges keeps chance pairs in a small cloud from making a gap.
	leastMerges = 10
	// Radii rise by half an octave. Twins nearer than finestRadius, in columns of range 1, are linked at once.
	radiiAnOctave, finestRadius = 2, 1e-7
)

// findGap looks for a linking radius that joins the points of each group, well below the radius at
// which the groups join one another. It prefers the coarsest, and gives no reason if there is none.
func findGap(ctx context.Context, points cloud.Cloud, whole float64, chains bool) (radius float64, _ Reason, _ error) {
	index := neighbours.New(points)
	first := max(finestRadius, smallGap(points, index))
	radiusAt := func(level int) float64 { return first * math.Exp2(float64(level)/radiiAnOctave) }
	var levels []Groups
	for crowded := 0; crowded < radiiAnOctave; {
		groups, err := link(ctx, points, index, radiusAt(len(levels)))
		if err != nil {
			return 0, "", err
		}
		levels = append(levels, groups)
		if groups.crowded() {
			crowded++
		}
	}
	for _, level := range slices.Backward(quietLevels(points.Len(), levels)) {
		if judged := levels[level].judged(points, whole, chains); judged.Reason != "" {
			return radiusAt(level), judged.Reason, nil
		}
	}
	return 0, "", nil
}

// smallGap is the distance within which a hundredth of the points have a neighbour.
func smallGap(points cloud.Cloud, index *neighbours.Index) float64 {
	gaps, searcher := make([]float64, points.Len()), index.NewSearcher()
	for i := range gaps {
		gaps[i] = searcher.Nearest(points.At(i), 2)[1].Distance
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/100]
}

func (g Groups) crowded() bool {
	return g.Count < leastGroups || float64(slices.Max(g.sizes())) > mostGroupShare*float64(len(g.Of))
}

// quietLevels lists the quietest level of each gap, finest first.
func quietLevels(n int, levels []Groups) (quiet []int) {
	count := func(level int) int {
		if level < 0 {
			return n
		}
		return levels[level].Count
	}
	busiest, least := 0, math.Inf(1)
	for level := range len(levels) - radiiAnOctave {
		busiest = max(busiest, count(level-radiiAnOctave)-count(level))
		share := float64(count(level)-count(level+radiiAnOctave)) / float64(min(busiest, count(level)))
		switch {
		case busiest < leastMerges || share > quietShare || levels[level].crowded():
			least = math.Inf(1)
		case math.IsInf(least, 1):
			quiet, least = append(quiet, level), share
		case share <= least:
			quiet[len(quiet)-1], least = level, share
		}
	}
	return quiet
}
