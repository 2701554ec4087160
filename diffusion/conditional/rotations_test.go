package conditional

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// poses has rows x, qx, qy, qz, qw. One bump lies across the half turns, where written quaternions change sign.
func poses() oracle {
	return newOracle("e1,so3", "",
		bump{0.45, 0.06, []float64{1, 0.6, 0, 0.8, 0}, []float64{0.3, 0.08, 0, 0.08, 0}},
		bump{0.35, 0.1, []float64{-1, 0, 0.6, 0, 0.8}, []float64{0.3, 0, 0.1, 0, 0}},
		bump{0.2, 0.45, []float64{0, 0.5, -0.5, 0.5, 0.5}, nil})
}

func asMatrices(o oracle) oracle {
	o.units = o.units.WithRotationsAs(space.ByColumns)
	return o
}

func withModels(o oracle, quaternions space.Units, use func(what string, m *Model, tolerance float64)) {
	written := o.units
	o.units = quaternions
	for what, m := range map[string]*Model{"alone": o.alone(), "with a network": o.corrected()} {
		tolerance := 0.01
		if m.field != nil {
			tolerance = 0.05
		}
		use(what, Curved(m.curved, m.start, written), tolerance)
	}
}

func TestRotationsUnderConditionsFollowAKnownMixture(t *testing.T) {
	o, matrices := poses(), asMatrices(poses())
	truth := o.rows(100_000)
	withModels(o, o.units, func(what string, m *Model, tolerance float64) {
		compare(t, what, m, truth, tolerance, conditions{is(0, 1.1)}, conditions{is(2, 0.05)}, conditions{in(2, -0.1, 0.3), in(4, -1, 0.2)})
	})
	truth = matrices.rows(100_000)
	compare(t, "matrices", Curved(o.alone().curved, o.alone().start, matrices.units), truth, 0.01,
		conditions{in(0, -inf, 0), in(9, 0.2, 1)})
}

// The truth is a sum over the line, for the rotation as a whole.
func TestAWholeRotationGivesOneAnswerInEveryForm(t *testing.T) {
	o := poses()
	rows := o.rows(6)
	want := o.logDensity(rows)
	for i, row := range rows.Rows() {
		line := cloud.Cloud{Dim: rows.Dim, Coords: slices.Repeat(row, 801)}
		for k, point := range line.Rows() {
			point[0] = float64(k-400) / 100
		}
		want[i] -= floats.LogSumExp(o.logDensity(line)) - math.Log(100)
	}
	opposite, matrices := rows.Clone(), asMatrices(o).units
	for _, row := range opposite.Rows() {
		floats.Scale(-1, row[1:])
	}
	alone := o.alone()
	for what, c := range map[string]struct {
		*Model
		rows cloud.Cloud
	}{
		"q": {alone, rows}, "−q": {alone, opposite},
		"matrix": {Curved(alone.curved, alone.start, matrices), matrices.Rows(must(o.units.Points(rows)))},
	} {
		got := must(c.LogConditional(t.Context(), c.rows, []int{1, 2, 3, 4, 5, 6, 7, 8, 9}[:c.rows.Dim-1]))
		near(t, what, floats.Distance(got, want, 1)/float64(len(want)), 0, 0.04)
		given := cellsOf(c.rows.At(0))[1:]
		drawn := must(must(c.Given(t.Context(), given)).Sample(t.Context(), 1, 0, 4))
		if !slices.Equal(drawn.At(3)[1:], c.rows.At(0)[1:]) {
			t.Errorf("%s: given %v, drew %v", what, c.rows.At(0), drawn.At(3))
		}
	}
}

func TestGapsInRotationsAreFilledWhateverTheirSignAndForm(t *testing.T) {
	o := newOracle("e1,so3", "", bump{1, 0.01, []float64{1, 0.6, 0, 0.8, 0}, []float64{0.5, 0.05, 0, 0, 0}})
	points := must(o.units.Points(o.rows(10)))
	for _, c := range []struct {
		oracle
		gaps [][]int
	}{
		{o, [][]int{{1, 2, 3, 4}, {4}, {1}, {2, 3}, {0, 3}}},
		{asMatrices(o), [][]int{{1, 2, 3, 4, 5, 6, 7, 8, 9}, {1}, {7, 8, 9}, {0, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}}},
	} {
		rows := c.units.Rows(points)
		for i, row := range rows.Rows() {
			if i%2 == 0 && rows.Dim == 5 {
				floats.Scale(-1, row[1:])
			}
			for _, column := range c.gaps[i/2] {
				row[column] = gap
			}
		}
		withModels(c.oracle, o.units, func(what string, m *Model, _ float64) {
			for _, filled := range []cloud.Cloud{must(m.Impute(t.Context(), rows)), must(m.Complete(t.Context(), rows, 1, 1, 0))} {
				for i, point := range must(c.units.Points(filled)).Rows() {
					copy(point, points.At(i)[:1])
					near(t, fmt.Sprint(what, rows.At(i)), c.units.Space.Distance(point, points.At(i)), 0, 0.15)
				}
			}
		})
	}
}

func TestWhatAMatrixCannotAnswerIsRefused(t *testing.T) {
	alone := poses().alone()
	m := Curved(alone.curved, alone.start, asMatrices(poses()).units)
	for want, given := range map[error]conditions{ErrPartOfMatrix: {is(1, 0.5)}, ErrRareMatrix: {in(1, 0.5, 0.50001)}} {
		if _, err := m.Given(t.Context(), given); !errors.Is(err, want) {
			t.Errorf("%v: got %v, want %v", given, err, want)
		}
	}
	rows := cloud.Cloud{Dim: 10, Coords: []float64{0, 1, 0, 0, 0, 1, 0, 0, 0, gap, 0, 0.9, 0.9, 0, 0, 1, 0, 0, 0, gap}}
	_, err := m.Complete(t.Context(), rows, 3, 1, 0)
	if failure, ok := errors.AsType[*space.RowError](err); !ok || failure.Row != 1 {
		t.Errorf("cells of no rotation: %v", err)
	}
}
