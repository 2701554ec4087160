package holdout

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
)

// A plan draws groups round normal centres. offset moves a point from where the last one was.
type plan struct {
	groups, size, dim int
	offset            func(offset []float64, random *rand.Rand)
	ordered           bool
}

func jitter(spreads ...float64) func([]float64, *rand.Rand) {
	return func(offset []float64, random *rand.Rand) {
		for j := range offset {
			offset[j] = spreads[j%len(spreads)] * random.NormFloat64()
		}
	}
}

func heavyTailed(offset []float64, random *rand.Rand) {
	jitter(0.002/math.Sqrt(random.ExpFloat64()+random.ExpFloat64()))(offset, random)
}

func walk(step float64) func([]float64, *rand.Rand) {
	return func(offset []float64, random *rand.Rand) {
		for j := range offset {
			offset[j] += step * random.NormFloat64()
		}
	}
}

// drive goes on in the direction that it has taken, with a little wobble.
func drive(step float64) func([]float64, *rand.Rand) {
	return func(offset []float64, random *rand.Rand) {
		heading := math.Atan2(offset[1], offset[0]) + 0.3*random.NormFloat64()
		if offset[0] == 0 {
			heading = 2 * math.Pi * random.Float64()
		}
		offset[0], offset[1] = offset[0]+step*math.Cos(heading), offset[1]+step*math.Sin(heading)
	}
}

func (p plan) draw(random *rand.Rand) (points cloud.Cloud, truth []int) {
	points.Dim = p.dim
	for group := range p.groups {
		centre, offset := make([]float64, p.dim), make([]float64, p.dim)
		jitter(1)(centre, random)
		for range p.size {
			p.offset(offset, random)
			for j := range offset {
				// Units must not matter.
				points.Coords = append(points.Coords, (centre[j]+offset[j])*math.Pow(1000, float64(j%3)))
			}
			truth = append(truth, group)
		}
	}
	if p.ordered {
		return points, truth
	}
	order, shuffled := random.Perm(len(truth)), make([]int, len(truth))
	for i, row := range order {
		shuffled[i] = truth[row]
	}
	return points.Pick(order), shuffled
}

func mustFind(t *testing.T, points cloud.Cloud) Groups {
	t.Helper()
	groups, err := Find(t.Context(), points, true)
	if err != nil {
		t.Fatal(err)
	}
	return groups
}

const seeds = 10

func TestTwinsAndTracksStayOnOneSide(t *testing.T) {
	for name, p := range map[string]plan{
		"exact triples":      {300, 3, 2, jitter(0), false},
		"jittered pairs":     {500, 2, 2, jitter(1e-3), false},
		"pairs on a line":    {300, 2, 1, jitter(1e-5), false},
		"wide triples":       {400, 3, 100, jitter(0.01), false},
		"many pairs":         {6000, 2, 3, jitter(1e-3), false},
		"standing still":     {30, 50, 2, jitter(1e-5), false},
		"short walks":        {80, 10, 2, walk(1e-3), false},
		"walks":              {25, 40, 2, walk(1e-3), false},
		"long walks":         {30, 400, 2, walk(3e-4), false},
		"walks in space":     {40, 60, 3, walk(3e-3), false},
		"drives":             {40, 50, 2, drive(1e-3), false},
		"drives that cross":  {60, 100, 2, drive(0.02), true},
		"walks that overlap": {50, 100, 3, walk(0.03), true},
	} {
		for seed := range uint64(seeds) {
			random := rand.New(rand.NewPCG(seed, 7))
			points, truth := p.draw(random)
			groups := mustFind(t, points)
			training, heldOut := groups.Split(random)
			trained, leaked := map[int]bool{}, 0
			for _, row := range training {
				trained[truth[row]] = true
			}
			for _, row := range heldOut {
				if trained[truth[row]] {
					leaked++
				}
			}
			share := float64(len(heldOut)) / float64(len(truth))
			if 20*leaked > len(heldOut) || share < 0.09 || share > 0.3 || len(training)+len(heldOut) != len(truth) {
				t.Errorf("%s, seed %d: %d groups; %d of %d held-out rows leak", name, seed, groups.Count, leaked, len(heldOut))
			}
		}
	}
}

func TestIndependentDrawsStayApart(t *testing.T) {
	for name, p := range map[string]plan{
		"a line":                {2000, 1, 1, jitter(0), false},
		"a plane":               {5000, 1, 2, jitter(0), false},
		"few points":            {40, 1, 2, jitter(0), false},
		"many columns":          {1000, 1, 50, jitter(0), false},
		"five clusters":         {5, 200, 2, jitter(1e-3), true},
		"25 clusters":           {25, 100, 2, jitter(0.003), true},
		"small clusters":        {25, 40, 2, jitter(0.003), false},
		"long clusters":         {20, 100, 2, jitter(0.003, 0.001), false},
		"heavy-tailed clusters": {15, 200, 2, heavyTailed, false},
		"clusters in space":     {30, 300, 5, jitter(0.01), false},
		"slabs":                 {15, 200, 2, jitter(0, 10), false},
	} {
		for seed := range uint64(seeds) {
			points, _ := p.draw(rand.New(rand.NewPCG(seed, 8)))
			if groups := mustFind(t, points); groups.Reason != "" {
				t.Errorf("%s, seed %d: %d points became %d groups of %s", name, seed, points.Len(), groups.Count, groups.Reason)
			}
		}
	}
}

func TestOneLongTrackIsHeldOutInStretches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	points, _ := plan{1, 5000, 3, walk(1), true}.draw(random)
	_, heldOut := mustFind(t, points).Split(random)
	slices.Sort(heldOut)
	breaks := 0
	for k := 1; k < len(heldOut); k++ {
		if heldOut[k] != heldOut[k-1]+1 {
			breaks++
		}
	}
	if len(heldOut) != 500 || breaks > 9 {
		t.Errorf("%d rows are held out, in %d stretches", len(heldOut), breaks+1)
	}
	if groups, _ := Find(t.Context(), points, false); groups.Reason != "" {
		t.Errorf("without chains, found %s", groups.Reason)
	}
}

func TestAnOutsizeGroupStaysInTraining(t *testing.T) {
	labels := make([]int, 1000)
	for row := range 400 {
		labels[row] = 1 + row
	}
	for seed := range uint64(50) {
		_, heldOut := FromLabels(labels, Named).Split(rand.New(rand.NewPCG(seed, 0)))
		if len(heldOut) != 100 || slices.Max(heldOut) >= 400 {
			t.Fatalf("held out %v", heldOut)
		}
	}
}

func TestRowsThatAreEqualByChanceAreNoCopies(t *testing.T) {
	for name, draw := range map[string]func(r *rand.Rand) []float64{
		"two dice": func(r *rand.Rand) []float64 { return []float64{float64(1 + r.IntN(6)), float64(1 + r.IntN(6))} },
		"rows of zeros": func(r *rand.Rand) []float64 {
			k := float64(r.IntN(2))
			return []float64{k * r.Float64(), k * r.Float64()}
		},
		"a cap": func(r *rand.Rand) []float64 { return []float64{min(r.ExpFloat64(), 2), 0} },
	} {
		rows, random := cloud.Cloud{Dim: 2}, rand.New(rand.NewPCG(1, 10))
		for range 2000 {
			rows.Coords = append(rows.Coords, draw(random)...)
		}
		if copies := Copies(rows, []int{0, 1}); copies.Reason != "" {
			t.Errorf("%s: %d rows became %d records", name, rows.Len(), copies.Count)
		}
	}
}

// byRegion lists points as a gazetteer would: by regions, each by its districts, and so on down.
func byRegion(points [][]float64, depth int, random *rand.Rand) [][]float64 {
	if len(points) <= 2 {
		return points
	}
	slices.SortFunc(points, func(a, b []float64) int { return cmp.Compare(a[depth%2], b[depth%2]) })
	if random.IntN(2) == 0 {
		slices.Reverse(points)
	}
	cut := int(math.Round(float64(len(points)) * (0.3 + 0.4*random.Float64())))
	return slices.Concat(byRegion(points[:cut], depth+1, random), byRegion(points[cut:], depth+1, random))
}

func TestPlacesListedByRegionAreNoTracks(t *testing.T) {
	for _, p := range []plan{{2000, 1, 2, jitter(0), false}, {40, 50, 2, jitter(0.03), false}} {
		for seed := range uint64(seeds) {
			random := rand.New(rand.NewPCG(seed, 11))
			points, _ := p.draw(random)
			listed := cloud.Cloud{Dim: 2, Coords: slices.Concat(byRegion(points.Rows(), 0, random)...)}
			if groups := mustFind(t, listed); groups.Reason != "" {
				t.Errorf("%d clusters, seed %d: %d groups of %s", p.groups, seed, groups.Count, groups.Reason)
			}
		}
	}
}

func TestTracksWithRestsAndJitterAreFound(t *testing.T) {
	for seed := range uint64(seeds) {
		random, points := rand.New(rand.NewPCG(seed, 12)), cloud.New(2000, 2)
		var x, y, heading, speed float64
		for i, fix := range points.Rows() {
			if i%10 == 0 {
				speed = []float64{0, 0.01, 0.05}[random.IntN(3)]
			}
			heading += 0.8 * random.NormFloat64()
			step := speed * random.ExpFloat64()
			x, y = x+step*math.Cos(heading), y+step*math.Sin(heading)
			fix[0], fix[1] = x+0.001*random.NormFloat64(), y+0.001*random.NormFloat64()
		}
		if groups := mustFind(t, points); groups.Reason != Chains {
			t.Errorf("seed %d: %d groups of %q", seed, groups.Count, groups.Reason)
		}
	}
}
