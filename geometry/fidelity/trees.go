package fidelity

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// The trees follow Friedman's "Greedy Function Approximation", on histograms. Their size is that of
// scikit-learn's HistGradientBoostingClassifier, with half as many at twice the rate.
const (
	trees, rate           = 50, 0.2
	mostLeaves, leastLeaf = 31, 20
	// ridge shrinks the value of a leaf whose rows are already ranked with confidence.
	ridge = 1.0
	// In a wider table, each tree looks at a random choice of so many columns.
	mostColumns = 48
)

// sums are those of the log-loss's first and second derivatives over some rows, and their count.
type sums struct {
	gradient, hessian float64
	rows              int
}

func (s sums) plus(t sums) sums {
	return sums{s.gradient + t.gradient, s.hessian + t.hessian, s.rows + t.rows}
}

func (s sums) minus(t sums) sums {
	return sums{s.gradient - t.gradient, s.hessian - t.hessian, s.rows - t.rows}
}

// step is Newton's, for all of the rows at once. It lowers the loss by half of worth.
func (s sums) step() float64  { return -s.gradient / (s.hessian + ridge) }
func (s sums) worth() float64 { return s.gradient * s.gradient / (s.hessian + ridge) }

// A leaf holds rows that the tree is fitted on, rows that it is tested on, and the best way to split them.
type leaf struct {
	fitted, tested []int32
	total          sums
	// histogram has the sums in each bin of each of the tree's columns.
	histogram [][mostBins]sums
	gain      float64
	column    int
	goesLeft  [mostBins]bool
}

type booster struct {
	*binned
	derivatives []sums
	// chosen lists the columns of the tree that is being grown.
	chosen []int
	// Each leaf of a tree keeps its memory for the next tree.
	leaves [mostLeaves]leaf
}

// boost fits trees on some rows, and returns every row's log-odds of being real. It reorders both lists.
func boost(ctx context.Context, data *binned, fitted, tested []int32, random *rand.Rand) []float64 {
	b := &booster{binned: data, derivatives: make([]sums, data.rows)}
	scores := slices.Repeat([]float64{math.Log(float64(data.reals) / float64(data.rows-data.reals))}, data.rows)
	for tree := 0; tree < trees && ctx.Err() == nil; tree++ {
		for _, i := range fitted {
			chance := 1 / (1 + math.Exp(-scores[i]))
			b.derivatives[i] = sums{chance, chance * (1 - chance), 1}
			if int(i) < data.reals {
				b.derivatives[i].gradient--
			}
		}
		b.chosen = random.Perm(len(data.columns))[:min(len(data.columns), mostColumns)]
		for k := range b.grow(fitted, tested) {
			l := &b.leaves[k]
			step := rate * l.total.step()
			for _, rows := range [][]int32{l.fitted, l.tested} {
				for _, i := range rows {
					scores[i] += step
				}
			}
		}
	}
	return scores
}

// grow splits the leaf that gains most, again and again, and returns the number of leaves.
func (b *booster) grow(fitted, tested []int32) (leaves int) {
	root := &b.leaves[0]
	root.fitted, root.tested = fitted, tested
	b.count(root)
	b.findSplit(root)
	for leaves = 1; leaves < mostLeaves; leaves++ {
		best := root
		for k := range leaves {
			if b.leaves[k].gain > best.gain {
				best = &b.leaves[k]
			}
		}
		if best.gain == 0 {
			break
		}
		b.split(best, &b.leaves[leaves])
	}
	return leaves
}

// split moves the smaller side of a leaf to a new one. Only that side is counted; the other is what remains.
func (b *booster) split(old, smaller *leaf) {
	bins := b.columns[old.column].bins
	smaller.fitted, old.fitted = partition(old.fitted, bins, &old.goesLeft)
	smaller.tested, old.tested = partition(old.tested, bins, &old.goesLeft)
	if len(smaller.fitted) > len(old.fitted) {
		smaller.fitted, old.fitted = old.fitted, smaller.fitted
		smaller.tested, old.tested = old.tested, smaller.tested
	}
	b.count(smaller)
	old.total = old.total.minus(smaller.total)
	for k, j := range b.chosen {
		for bin := range b.columns[j].count {
			old.histogram[k][bin] = old.histogram[k][bin].minus(smaller.histogram[k][bin])
		}
	}
	b.findSplit(old)
	b.findSplit(smaller)
}

func partition(rows []int32, bins []uint8, goesLeft *[mostBins]bool) (left, right []int32) {
	n := 0
	for k, i := range rows {
		if goesLeft[bins[i]] {
			rows[n], rows[k] = i, rows[n]
			n++
		}
	}
	return rows[:n], rows[n:]
}

func (b *booster) count(l *leaf) {
	if l.histogram == nil {
		l.histogram = make([][mostBins]sums, len(b.chosen))
	}
	l.total = sums{}
	for _, i := range l.fitted {
		l.total = l.total.plus(b.derivatives[i])
	}
	for k, j := range b.chosen {
		histogram, bins := &l.histogram[k], b.columns[j].bins
		clear(histogram[:b.columns[j].count])
		for _, i := range l.fitted {
			histogram[bins[i]] = histogram[bins[i]].plus(b.derivatives[i])
		}
	}
}

// findSplit tries each cut of each column's bins. Labels are first put in the order of their steps, in
// which the best division of them is a cut (Fisher, "On Grouping for Maximum Homogeneity").
func (b *booster) findSplit(l *leaf) {
	l.gain = 0
	if l.total.rows < 2*leastLeaf {
		return
	}
	var buffer [mostBins]uint8
	whole := l.total.worth()
	for k, j := range b.chosen {
		histogram, order := &l.histogram[k], buffer[:0]
		for bin := range b.columns[j].count {
			if histogram[bin].rows > 0 {
				order = append(order, uint8(bin))
			}
		}
		if b.columns[j].isLabel {
			slices.SortFunc(order, func(p, q uint8) int { return cmp.Compare(histogram[p].step(), histogram[q].step()) })
		}
		var left sums
		cut := 0
		for n, bin := range order {
			left = left.plus(histogram[bin])
			right := l.total.minus(left)
			if min(left.rows, right.rows) < leastLeaf {
				continue
			}
			if gain := left.worth() + right.worth() - whole; gain > l.gain {
				l.gain, l.column, cut = gain, j, n+1
			}
		}
		if cut > 0 {
			l.sendLeft(order[:cut], b.columns[j].isLabel)
		}
	}
}

// sendLeft notes the bins on the left of a cut. For numbers, those include the empty ones below it.
func (l *leaf) sendLeft(bins []uint8, isLabel bool) {
	for bin := range l.goesLeft {
		l.goesLeft[bin] = !isLabel && bin < int(bins[len(bins)-1])
	}
	for _, bin := range bins {
		l.goesLeft[bin] = true
	}
}
