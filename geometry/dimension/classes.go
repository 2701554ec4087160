package dimension

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// MostClasses bounds the classes that are measured.
const MostClasses = 1000

// Class is the dimension of the rows that have one label.
type Class struct {
	Label string `json:"label"`
	Rows  int    `json:"rows"`
	// Dimension and Interval are nil for a class of too few distinct points.
	Dimension *float64  `json:"dimension"`
	Interval  *Interval `json:"interval"`
	Method    string    `json:"method,omitempty"`
	// Plateau says that the dimension holds over a range of scales.
	Plateau bool `json:"plateau"`
}

// MeasureClasses adds the Classes, given a label for each of the measured rows. A row with an empty one is in no class.
func (r *Result) MeasureClasses(ctx context.Context, labels []string, options Options) error {
	if len(labels) != len(r.space.pointOf) {
		return fmt.Errorf("there are %d labels for %d rows; give one for each", len(labels), len(r.space.pointOf))
	}
	members := map[string][]int{}
	for row, label := range labels {
		members[label] = append(members[label], row)
	}
	delete(members, "")
	if len(members) > MostClasses {
		return fmt.Errorf("there are %d different labels, and the limit is %d; name a column of classes", len(members), MostClasses)
	}
	r.Classes = nil
	for i, label := range slices.SortedFunc(maps.Keys(members), compareLabels) {
		options.progress("measuring each class", float64(i)/float64(len(members)))
		class := Class{Label: label, Rows: len(members[label])}
		own, err := Measure(ctx, someRows{r.space.rows, members[label]}, Options{})
		switch {
		case err == nil:
			class.Dimension, class.Interval = &own.Dimension, &own.Interval
			class.Method, class.Plateau = own.Method, own.Plateau != nil
			own.space = nil
		case !errors.Is(err, ErrTooFewPoints):
			return err
		}
		r.Classes = append(r.Classes, class)
	}
	return nil
}

// compareLabels puts numbers first, by value, and then words.
func compareLabels(a, b string) int {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	switch {
	case errA == nil && (errB != nil || x < y):
		return -1
	case errB == nil && (errA != nil || y < x):
		return 1
	}
	return strings.Compare(a, b)
}

type someRows struct {
	all    Rows
	picked []int
}

func (s someRows) Size() (rows, columns int) {
	_, columns = s.all.Size()
	return len(s.picked), columns
}

func (s someRows) ReadRows(dst []float64, first int) error {
	_, columns := s.all.Size()
	for i := range len(dst) / columns {
		if err := s.all.ReadRows(dst[i*columns:][:columns], s.picked[first+i]); err != nil {
			return err
		}
	}
	return nil
}
