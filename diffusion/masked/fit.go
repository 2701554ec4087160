package masked

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// The Gaussian is fitted to so many rows, in so many rounds of expectation–maximisation, within so many
	// products. The marginals take more rows, as they cost only a sort.
	gaussianRows, gaussianRounds, gaussianWork, marginalRows = 8192, 12, 4e9, 200_000
	// Each training row sees a Gaussian fitted without its fold. In a small table, its own would
	// be surer of it than of a new row, and the network would learn that confidence.
	folds = 8
	// At most outlierShare of the rows are given less weight, and only if their mean squared surprise is above outlierSurprise.
	outlierShare, outlierSurprise = 0.02, 9
)

// A Fitted is an encoding, and what training needs beside it.
type Fitted struct {
	*Encoding
	rows cloud.Cloud
	// withoutFold holds a Gaussian for the rows whose number leaves each remainder.
	withoutFold [folds]*Gaussian
	// leading counts the columns at the start of the order that another model draws.
	leading int
}

// Fit encodes rows that are in random order. The columns in first, if any, are drawn by another model before the rest.
// A typical row is listed repeats times, which must not make its values common ones, for those are kept.
func Fit(ctx context.Context, columns []schema.Column, rows cloud.Cloud, first []int, repeats int) (*Fitted, error) {
	f := &Fitted{Encoding: &Encoding{Columns: columns}, rows: rows, leading: len(first)}
	f.layOut()
	variety := make([]int, len(columns))
	records := rows.Head(marginalRows)
	if copies := schema.Copies(records, columns); copies.Reason != "" {
		records = records.Pick(copies.Firsts())
	}
	for j, column := range columns {
		values := sortedColumn(records, j)
		if len(values) == 0 && column.Type != schema.Label {
			return nil, fmt.Errorf("the model's column %d has no value in the training rows; leave it out with --type NAME=skip", j+1)
		}
		if column.Type == schema.Label {
			f.Frequencies = append(f.Frequencies, frequencies(values, len(column.Labels))...)
		} else {
			f.Marginals = append(f.Marginals, newMarginal(column, thinned(values, repeats)))
		}
		variety[j] = len(slices.Compact(values))
	}
	f.chooseOrder(first, variety)
	f.findApart(rows)
	if err := f.fitGaussian(ctx); err != nil {
		return nil, err
	}
	return f, f.Prepare()
}

func sortedColumn(rows cloud.Cloud, column int) (values []float64) {
	for i := range rows.Len() {
		if value := rows.At(i)[column]; !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// thinned keeps one of every so many sorted values, and the last.
func thinned(sorted []float64, every int) (kept []float64) {
	for i := 0; i < len(sorted)-1; i += every {
		kept = append(kept, sorted[i])
	}
	return append(kept, sorted[len(sorted)-1])
}

// frequencies counts half a row more for each label, since one may have been held out.
func frequencies(values []float64, labels int) []float64 {
	unit := 1 / (float64(len(values)) + float64(labels)/2)
	shares := slices.Repeat([]float64{unit / 2}, labels)
	for _, value := range values {
		shares[int(value)] += unit
	}
	return shares
}

// chooseOrder draws times first, which have seasons, and then the columns of fewest values. Their spikes are
// easiest to hit while little is known, and a finely measured column can then close a thin relation.
func (f *Fitted) chooseOrder(first, variety []int) {
	rank := func(column int) int {
		switch {
		case slices.Contains(first, column):
			return -2
		case f.Columns[column].Type == schema.Time:
			return -1
		}
		return variety[column]
	}
	f.Order = firstIndices(len(f.Columns))
	slices.SortStableFunc(f.Order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
}

// fitGaussian is expectation–maximisation over the gaps, with less weight on rows that are far off.
func (f *Fitted) fitGaussian(ctx context.Context) error {
	dim := f.coordinates
	states := f.newStates(min(f.rows.Len(), gaussianRows))
	for i := range states {
		for j, value := range f.rows.At(i) {
			f.reveal(&states[i], j, value)
		}
	}
	ridge := f.ridge(len(states))
	f.Gaussian = &Gaussian{Mean: make([]float64, dim), Covariance: make([]float64, dim*dim)}
	for k := range dim {
		f.Gaussian.Covariance[k*dim+k] = 1
	}
	weights, cut := make([]float64, len(states)), math.Inf(1)
	for round, work := 0, 0.0; round < gaussianRounds && (round < 2 || work < gaussianWork); round++ {
		parts, whole := [folds]moments{}, newMoments(dim)
		for k := range parts {
			parts[k] = newMoments(dim)
		}
		var r regression
		for i := range states {
			if err := ctx.Err(); err != nil {
				return err
			}
			if work += float64(dim * dim); !slices.Equal(r.known, states[i].known) {
				work += float64(dim * dim * dim)
			}
			weights[i] = f.expect(&states[i], &r)
			trust := min(1, cut/weights[i])
			parts[i%folds].add(states[i].coordinates, &r, trust*trust)
		}
		cut = max(outlierSurprise, slices.Sorted(slices.Values(weights))[int((1-outlierShare)*float64(len(weights)))])
		for _, part := range parts {
			whole.merge(part, 1)
		}
		f.Gaussian = whole.gaussian(ridge)
		for k, part := range parts {
			whole.merge(part, -1)
			f.withoutFold[k] = whole.gaussian(ridge)
			whole.merge(part, 1)
		}
	}
	return nil
}

// expect puts each gap's mean in its coordinate, and returns the known numbers' mean squared surprise.
func (f *Fitted) expect(s *state, r *regression) float64 {
	r.given(f.Gaussian, s.known)
	r.apply(s.predicted, s.coordinates)
	for k, known := range s.known {
		if !known {
			s.coordinates[k], s.predicted[k] = s.predicted[k], 0
		}
	}
	numbers := s.predicted[:len(f.Marginals)]
	return kernel.Dot(numbers, numbers)/float64(max(len(numbers), 1)) + leastVariance
}

// ridge is the variance that is added to each coordinate. It grows steeply as the rows become few for
// the coordinates. Indicators need more, as those of one column sum to 1.
func (f *Fitted) ridge(rows int) []float64 {
	const least, ofIndicators = 1e-8, 1e-3
	few := 2 * math.Pow(float64(f.coordinates)/float64(rows), 3)
	ridge := slices.Repeat([]float64{few + ofIndicators + 1/float64(rows)}, f.coordinates)
	for k := range f.Marginals {
		ridge[k] = few + least
	}
	return ridge
}
