package fidelity

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// LeastRows is the number of independent real rows below which the AUC's error would pass about 0.08.
	LeastRows = 30
	folds     = 4
	// A row that the model draws so often is a common value, such as a set of labels. Equal rows are then
	// independent draws, and the detector must see them on both sides of a fold to learn how common it is.
	commonDraws = 5
)

// A Detector tells samples from real rows, with gradient-boosted trees.
type Detector struct {
	Labels Labels
	// Groups gathers the real rows that are not independent. Left at zero, twins are looked for, and with
	// Tracks set, tracks too.
	Groups holdout.Groups
	Tracks bool
	Seed   uint64
}

// AUC is the chance that the detector ranks a real row above a sample, where it was fitted on neither.
// It runs from 0.5, for samples that cannot be told apart, to 1. An estimate below 0.5 is chance, and is
// raised to it. The result is nil where the rows are too few.
func (d Detector) AUC(ctx context.Context, real, samples cloud.Cloud) (*Estimate, error) {
	auc, err := d.crossFit(ctx, real, samples)
	if auc != nil {
		auc.Value = max(auc.Value, 0.5)
	}
	return auc, err
}

func (d Detector) crossFit(ctx context.Context, real, samples cloud.Cloud) (*Estimate, error) {
	if min(real.Len(), samples.Len()) < LeastRows {
		return nil, nil
	}
	rows := cloud.Cloud{Dim: real.Dim, Coords: slices.Concat(real.Coords, samples.Coords)}
	groups, err := d.group(ctx, rows, real.Len())
	if err != nil || slices.Max(groups.Of[:real.Len()])+1 < LeastRows {
		return nil, err
	}
	data := newBinned(rows, real.Len(), d.Labels)
	foldOf := deal(groups, real.Len(), rand.New(rand.NewPCG(d.Seed, folds)))
	// ranks[i] is the share of its fold's other class that row i is rightly ranked against.
	ranks := make([]float64, rows.Len())
	err = parallel.For(ctx, folds, 1, func(_, fold, _ int) {
		var fitted, tested []int32
		for i, group := range groups.Of {
			if foldOf[group] == fold {
				tested = append(tested, int32(i))
			} else {
				fitted = append(fitted, int32(i))
			}
		}
		scores := boost(ctx, data, fitted, tested, rand.New(rand.NewPCG(d.Seed, uint64(fold))))
		rank(ranks, scores, tested, real.Len())
	})
	if err != nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return summarise(ranks, groups, real.Len()), nil
}

// group gathers the rows, of which the first are real, that must share a fold. A row whose twin was
// fitted on is recognised by heart.
func (d Detector) group(ctx context.Context, rows cloud.Cloud, reals int) (holdout.Groups, error) {
	ofReal := d.Groups
	if ofReal.Of == nil {
		var err error
		ofReal, err = holdout.Find(ctx, newRuler(rows.Head(reals), d.Labels).place(rows.Head(reals)), d.Tracks)
		if err != nil {
			return ofReal, err
		}
	}
	equal := holdout.ExactTwins(rows)
	firsts, draws := equal.Firsts(), make([]int, equal.Count)
	for _, value := range equal.Of[reals:] {
		draws[value]++
	}
	keys := make([]int, rows.Len())
	for i, value := range equal.Of {
		switch first := firsts[value]; {
		case draws[value] >= commonDraws:
			keys[i] = -1 - i
		case first < reals:
			keys[i] = ofReal.Of[first]
		default:
			keys[i] = -1 - first
		}
	}
	return holdout.FromLabels(keys, holdout.Twins), nil
}

// deal gives each group, in a random order, to the fold that has fewest rows of the group's first class.
func deal(groups holdout.Groups, reals int, random *rand.Rand) (foldOf []int) {
	sizes := make([][2]int, groups.Count)
	for i, group := range groups.Of {
		sizes[group][min(i/reals, 1)]++
	}
	var filled [2][folds]int
	foldOf = make([]int, groups.Count)
	for _, group := range random.Perm(groups.Count) {
		class := filled[0][:]
		if sizes[group][0] == 0 {
			class = filled[1][:]
		}
		fold := slices.Index(class, slices.Min(class))
		foldOf[group] = fold
		filled[0][fold] += sizes[group][0]
		filled[1][fold] += sizes[group][1]
	}
	return foldOf
}

// rank fills in the ranks of one fold's rows. A tie counts as a half.
func rank(ranks, scores []float64, tested []int32, reals int) {
	var ofReal, ofSamples []float64
	for _, i := range tested {
		if int(i) < reals {
			ofReal = append(ofReal, scores[i])
		} else {
			ofSamples = append(ofSamples, scores[i])
		}
	}
	slices.Sort(ofReal)
	slices.Sort(ofSamples)
	for _, i := range tested {
		if int(i) < reals {
			ranks[i] = shareBelow(ofSamples, scores[i])
		} else {
			ranks[i] = 1 - shareBelow(ofReal, scores[i])
		}
	}
}

func shareBelow(sorted []float64, score float64) float64 {
	if len(sorted) == 0 {
		return 0.5
	}
	below := sort.SearchFloat64s(sorted, score)
	notAbove := sort.Search(len(sorted), func(i int) bool { return sorted[i] > score })
	return float64(below+notAbove) / float64(2*len(sorted))
}

// summarise gives the AUC, with the error of DeLong et al., "Comparing the Areas under Two or More Correlated
// Receiver Operating Characteristic Curves", summed by group. Each row is both fitted on and tested, which
// can double the variance, so the error allows for that.
func summarise(ranks []float64, groups holdout.Groups, reals int) *Estimate {
	weight := func(i int) float64 {
		if i < reals {
			return 1 / float64(reals)
		}
		return 1 / float64(len(ranks)-reals)
	}
	var auc, variance float64
	for i, rank := range ranks[:reals] {
		auc += weight(i) * rank
	}
	influence := make([]float64, groups.Count)
	for i, rank := range ranks {
		influence[groups.Of[i]] += weight(i) * (rank - auc)
	}
	for _, part := range influence {
		variance += 2 * part * part
	}
	return &Estimate{min(auc, 1), math.Sqrt(variance)}
}
