package space

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// A RotationForm says how a file writes a rotation. Besides the constants, it may be the letters w, x, y and z
// in the order of a quaternion's columns.
type RotationForm string

// The first two are the forms of columns whose names tell no order.
const (
	// Quaternion is read as xyzw, and Matrix as ByRows.
	Quaternion RotationForm = "quaternion"
	Matrix     RotationForm = "matrix"
	ByRows     RotationForm = "rows"
	ByColumns  RotationForm = "columns"
)

// rotationRounding is how far a quaternion's length, or a product of two rows of a matrix, may miss:
// enough for two decimals, and for the drift of a filter that is seldom normalised.
const rotationRounding = 0.02

const quaternionParts = "wxyz"

func (r RotationForm) isMatrix() bool { return r == Matrix || r == ByRows || r == ByColumns }

func (r RotationForm) isAssumed() bool { return r == Matrix || r == Quaternion }

func (r RotationForm) isKnown() bool {
	return r.isMatrix() || r == Quaternion || string(slices.Sorted(slices.Values([]byte(r)))) == quaternionParts
}

func (r RotationForm) columns() int {
	if r.isMatrix() {
		return matrixCells
	}
	return len(quaternionParts)
}

// column is the place in the file of a quaternion's part, counted from w, or of a matrix's cell, counted by rows.
func (r RotationForm) column(cell int) int {
	switch r {
	case Matrix, ByRows:
		return cell
	case ByColumns:
		return cell%3*3 + cell/3
	case Quaternion:
		return (cell + 3) % 4
	}
	return strings.IndexByte(string(r), quaternionParts[cell])
}

// read writes the unit quaternion of the values. It has one sign for each rotation, so q and −q give the same bits.
func (r RotationForm) read(dst, values []float64) error {
	var cells [matrixCells]float64
	for cell := range values {
		cells[cell] = values[r.column(cell)]
	}
	if r.isMatrix() {
		err := checkMatrix(cells)
		if err != nil {
			return err
		}
		nearestQuaternion(dst, cells)
	} else {
		copy(dst, cells[:])
	}
	length := floats.Norm(dst, 2)
	if math.Abs(length-1) > rotationRounding {
		const cure = "check the columns and their order, or normalise the rows"
		return fmt.Errorf("the quaternion has length %.6g, and that of a rotation is 1; %s", length, cure)
	}
	sign := usualSign(dst)
	for i := range dst {
		dst[i] = sign*dst[i]/length + 0 // adding 0 turns −0 into 0
	}
	return nil
}

// write is the inverse of read, for a quaternion of any length.
func (r RotationForm) write(dst, q []float64) {
	unit := signed(usualSign(q)/floats.Norm(q, 2), q)
	var cells [matrixCells]float64
	if r.isMatrix() {
		writeMatrix(cells[:], unit[:])
	} else {
		copy(cells[:], unit[:])
	}
	for cell := range dst {
		dst[r.column(cell)] = cells[cell] + 0
	}
}

// usualSign makes w positive or, in a half turn, the first part that is not 0.
func usualSign(q []float64) float64 {
	for _, part := range q {
		if part != 0 {
			return math.Copysign(1, part)
		}
	}
	return 1
}

var errReflection = errors.New("the matrix has determinant −1, so it is a reflection and no rotation; " +
	"if the frame is left-handed, negate one of its axes")

func checkMatrix(m [matrixCells]float64) error {
	var miss float64
	for i := range 3 {
		for j := range i + 1 {
			product := shortDot(m[3*i:3*i+3], m[3*j:3*j+3])
			if i == j {
				product--
			}
			miss = max(miss, math.Abs(product))
		}
	}
	if miss > rotationRounding {
		const cure = "check the columns and their order, and leave out any translation or scale"
		return fmt.Errorf("the matrix is no rotation: R·Rᵀ is off the identity by %.3g; %s", miss, cure)
	}
	determinant := m[0]*(m[4]*m[8]-m[5]*m[7]) - m[1]*(m[3]*m[8]-m[5]*m[6]) + m[2]*(m[3]*m[7]-m[4]*m[6])
	if determinant < 0 {
		return errReflection
	}
	return nil
}

// nearestQuaternion is that of the rotation nearest to a matrix that is almost one. It is the leading eigenvector of
// a symmetric matrix that is 4·q·qᵀ for an exact rotation, so each product with that gains two digits or more.
func nearestQuaternion(dst []float64, m [matrixCells]float64) {
	const products = 8
	outer := [4][4]float64{
		{1 + m[0] + m[4] + m[8], m[7] - m[5], m[2] - m[6], m[3] - m[1]},
		{m[7] - m[5], 1 + m[0] - m[4] - m[8], m[1] + m[3], m[2] + m[6]},
		{m[2] - m[6], m[1] + m[3], 1 - m[0] + m[4] - m[8], m[5] + m[7]},
		{m[3] - m[1], m[2] + m[6], m[5] + m[7], 1 - m[0] - m[4] + m[8]},
	}
	largest := floats.MaxIdx([]float64{outer[0][0], outer[1][1], outer[2][2], outer[3][3]})
	q := outer[largest]
	for range products {
		last := q
		for i := range q {
			q[i] = shortDot(outer[i][:], last[:])
		}
	}
	floats.ScaleTo(dst, 1/floats.Norm(q[:], 2), q[:])
}

// rotationForm is that of the space's rotation with this number, from 0.
func (u Units) rotationForm(number int) RotationForm {
	if number < len(u.Rotations) {
		return u.Rotations[number]
	}
	return Quaternion
}

func (u Units) rotationFields() []field {
	return slices.DeleteFunc(u.fields(), func(f field) bool { return f.form != asRotation })
}

func (u Units) checkRotationForms() error {
	isUnknown := func(r RotationForm) bool { return !r.isKnown() }
	if u.Rotations != nil && len(u.Rotations) != len(u.rotationFields()) || slices.ContainsFunc(u.Rotations, isUnknown) {
		return fmt.Errorf("%s needs a form for each rotation, such as wxyz, xyzw or rows, and has %.40q", u.Space, u.Rotations)
	}
	return nil
}

// WithRotationsAs returns the units in which every rotation has one form.
func (u Units) WithRotationsAs(form RotationForm) Units {
	if u.Space.HasRotations() {
		u.Rotations = slices.Repeat([]RotationForm{form}, len(u.rotationFields()))
	}
	return u
}

// ForColumns returns the units whose rotations are matrices if that takes so many columns, and else quaternions.
func (u Units) ForColumns(columns int) Units {
	matrices := u.WithRotationsAs(Matrix)
	if matrices.Columns() == columns {
		return matrices
	}
	return u.WithRotationsAs(Quaternion)
}
