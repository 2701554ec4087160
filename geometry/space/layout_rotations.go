package space

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Of returns the span's cells of a row. They share its memory.
func (s Span) Of(row []float64) []float64 { return row[s.From:s.To:s.To] }

// Scalar is the column of a Signed span's w, which Rows never writes negative.
func (s Span) Scalar() int { return s.From + s.field.rotation.column(0) }

// Face gives each quaternion of a row the sign that is nearer to that of another row.
func (l Layout) Face(row, other []float64) {
	for _, s := range l.Spans {
		if s.Signed {
			floats.Scale(side(s.Of(row), s.Of(other)), s.Of(row))
		}
	}
}

// WithoutMatrices returns the units in which each rotation matrix is a quaternion, in the order wxyz.
func (u Units) WithoutMatrices() Units {
	moved := func(columns []int) (shifted []int) {
		for _, column := range columns {
			to := column
			for _, f := range u.fields() {
				if f.rotation.isMatrix() && f.to <= column {
					to -= matrixCells - len(quaternionParts)
				}
			}
			shifted = append(shifted, to)
		}
		return shifted
	}
	short := Units{u.Space, u.Angles, moved(u.FromZero), moved(u.LongitudeFirst), slices.Clone(u.Rotations)}
	for k, form := range short.Rotations {
		if form.isMatrix() {
			short.Rotations[k] = quaternionParts
		}
	}
	return short
}

// ReadMatrix writes the unit quaternion, w first, of a Matrix span's cells of a row.
func (s Span) ReadMatrix(q, row []float64) error { return s.field.rotation.read(q, s.Of(row)) }

// WriteMatrix is the inverse of ReadMatrix.
func (s Span) WriteMatrix(row, q []float64) { s.field.rotation.write(s.Of(row), q) }

// MatrixMiss is how far a quaternion's matrix lies from the span's cells of a row, leaving out those that are NaN.
func (s Span) MatrixMiss(q, row []float64) float64 {
	misses := s.matrixMisses(q, row)
	return floats.Norm(misses[:], 2)
}

func (s Span) matrixMisses(q, row []float64) [matrixCells]float64 {
	misses := RotationMatrix(q)
	for cell, own := range misses {
		misses[cell] = row[s.From+s.field.rotation.column(cell)] - own
		if math.IsNaN(misses[cell]) {
			misses[cell] = 0
		}
	}
	return misses
}

// FitMatrix moves a unit quaternion, w first, a short way to where its matrix has the span's cells of a row, bar
// those that are NaN. It reports whether it got there. The steps are Gauss–Newton's, damped by the miss.
func (s Span) FitMatrix(q, row []float64) bool {
	const steps, nudge, leastDamping, settled = 40, 1e-7, 1e-10, 1e-12
	unit, slopes := embedded{1}, mat.NewDense(len(q), matrixCells, nil)
	var normal mat.Dense
	var pull, move mat.VecDense
	for range steps {
		misses := s.matrixMisses(q, row)
		for i := range q {
			nudged := signed(1, q)
			nudged[i] += nudge
			after := s.matrixMisses(nudged[:], row)
			floats.Scale(1/nudge, floats.SubTo(slopes.RawRowView(i), misses[:], after[:]))
		}
		normal.Mul(slopes, slopes.T())
		for i := range q {
			normal.Set(i, i, normal.At(i, i)+leastDamping+floats.Norm(misses[:], 2))
		}
		pull.MulVec(slopes, mat.NewVecDense(matrixCells, misses[:]))
		if move.SolveVec(&normal, &pull) != nil || move.Norm(2) < settled {
			break
		}
		floats.Add(q, move.RawVector().Data)
		unit.project(q, q)
	}
	return s.MatrixMiss(q, row) <= rotationRounding
}

// SettleMatrix changes the open cells of a Matrix span so that it is a rotation near to what it was,
// where the other cells allow one.
func (s Span) SettleMatrix(row []float64, isOpen func(column int) bool) {
	var cells [matrixCells]float64
	for cell := range cells {
		cells[cell] = row[s.From+s.field.rotation.column(cell)]
	}
	q, known := make([]float64, len(quaternionParts)), slices.Clone(row)
	nearestQuaternion(q, cells)
	for column := s.From; column < s.To; column++ {
		if isOpen(column) {
			known[column] = math.NaN()
		}
	}
	if !s.FitMatrix(q, known) {
		return
	}
	s.WriteMatrix(known, q)
	for column := s.From; column < s.To; column++ {
		if isOpen(column) {
			row[column] = known[column]
		}
	}
}
