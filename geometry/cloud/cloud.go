// Package cloud holds a set of points in one flat slice, and its mean and principal axes.
package cloud

// Cloud is a set of points in R^Dim, stored point after point.
type Cloud struct {
	Dim    int
	Coords []float64
}

// New returns n points at the origin of R^dim.
func New(n, dim int) Cloud {
	return Cloud{Dim: dim, Coords: make([]float64, n*dim)}
}

// Len is the number of points.
func (c Cloud) Len() int {
	if c.Dim == 0 {
		return 0
	}
	return len(c.Coords) / c.Dim
}

// At returns point i. It shares the cloud's memory.
func (c Cloud) At(i int) []float64 {
	return c.Coords[i*c.Dim : (i+1)*c.Dim : (i+1)*c.Dim]
}

// Slice returns points from to to−1. It shares the cloud's memory.
func (c Cloud) Slice(from, to int) Cloud {
	return Cloud{Dim: c.Dim, Coords: c.Coords[from*c.Dim : to*c.Dim : to*c.Dim]}
}

// Head returns the first n points, or all if there are fewer. It shares the cloud's memory.
func (c Cloud) Head(n int) Cloud { return c.Slice(0, min(n, c.Len())) }

// Pick copies the points with the given indices, in that order.
func (c Cloud) Pick(indices []int) Cloud {
	picked := New(len(indices), c.Dim)
	for row, i := range indices {
		copy(picked.At(row), c.At(i))
	}
	return picked
}

// Clone copies the cloud.
func (c Cloud) Clone() Cloud {
	return Cloud{Dim: c.Dim, Coords: append([]float64(nil), c.Coords...)}
}

// Rows returns a slice for each point, as JSON wants them. They share the cloud's memory.
func (c Cloud) Rows() [][]float64 {
	rows := make([][]float64, c.Len())
	for i := range rows {
		rows[i] = c.At(i)
	}
	return rows
}
