package holdout

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// Rows follow a track if, for half of them, the next row is among the nearest few. In a file of
	// leastTrackRows, chance puts it there for one row in twenty-five.
	nearestFew, leastTrackRows = 8, 200
	// A step jumpSteps times the usual one starts another track.
	jumpSteps = 10
	// A track with over a tenth of the rows is cut into stretches of a hundredth, each of at least
	// leastStretch rows so that most of them are far from its ends.
	longTrackShare, stretches, leastStretch = 10, 100, 16
	// A list by region turns back: successive long steps have a mean cosine of about −0.25, where a walk has 0.
	// Its pace is uneven too: the mean |log| of the ratio of successive steps is about 1, where a walk has log 2.
	turningBack, unevenPace = -0.14, 0.9
)

// trackRuns groups rows by their order, where each follows on from the last. That tells apart
// tracks that cross, and the parts of one long track.
func trackRuns(points cloud.Cloud, index *neighbours.Index) Groups {
	n := points.Len()
	if n < leastTrackRows || sortedByAColumn(points) || !followsOn(points, index) {
		return Groups{}
	}
	steps := make([]float64, n-1)
	for i := range steps {
		steps[i] = floats.Distance(points.At(i), points.At(i+1), 2)
	}
	if listedByRegion(points, steps) {
		return Groups{}
	}
	jump, labels, from := jumpSteps*median(steps), make([]int, n), 0
	for to := 1; to <= n; to++ {
		if to < n && steps[to-1] <= jump {
			continue
		}
		stretch := to - from
		if stretch > n/longTrackShare {
			stretch = max(n/stretches, leastStretch)
		}
		for i := from; i < to; i++ {
			labels[i] = i - (i-from)%stretch
		}
		from = to
	}
	return FromLabels(labels, Chains)
}

// sortedByAColumn is true of independent draws along a curve that were sorted afterwards.
func sortedByAColumn(points cloud.Cloud) bool {
	for j := range points.Dim {
		rises, falls := false, false
		for i := 1; i < points.Len() && (!rises || !falls); i++ {
			step := points.At(i)[j] - points.At(i - 1)[j]
			rises, falls = rises || step > 0, falls || step < 0
		}
		if rises != falls {
			return true
		}
	}
	return false
}

// listedByRegion is true of independent places in the order of their districts or postcodes. Jitter
// makes a track turn back, and rests make its pace uneven, but its long steps then keep their heading.
func listedByRegion(points cloud.Cloud, steps []float64) bool {
	usual := median(steps)
	var pace, cosines, longPairs float64
	for i := 1; i < len(steps); i++ {
		before, after := steps[i-1], steps[i]
		pace += math.Abs(math.Log(max(after, finestRadius) / max(before, finestRadius)))
		if min(before, after) > usual {
			across := floats.Distance(points.At(i-1), points.At(i+1), 2)
			cosines += (across*across - before*before - after*after) / (2 * before * after)
			longPairs++
		}
	}
	return pace > unevenPace*float64(len(steps)-1) && cosines < turningBack*longPairs
}

func followsOn(points cloud.Cloud, index *neighbours.Index) bool {
	const probes = 256
	searcher, random, followed := index.NewSearcher(), rand.New(rand.NewPCG(1, 4)), 0
	for range probes {
		i := random.IntN(points.Len() - 1)
		isNext := func(neighbour neighbours.Neighbour) bool { return neighbour.Index == i+1 }
		if slices.ContainsFunc(searcher.Nearest(points.At(i), nearestFew+1), isNext) {
			followed++
		}
	}
	return 2*followed >= probes
}
