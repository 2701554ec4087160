package kernel

// Panel is the number of rows that a triangular solve handles at once, so that each row it reads serves them all.
const Panel = 4

// Triangle is an upper triangular matrix, with the reciprocals of its diagonal in place of that.
type Triangle [Panel][Panel]float64

// Matrix is rows of Width cells that lie Stride apart. Width is a multiple of Lanes.
type Matrix struct {
	Cells         []float64
	Width, Stride int
}

// Eliminate subtracts Σₖ weights[k·stride + r]·row k, over the k below first, from each row first + r of a panel.
func (m Matrix) Eliminate(first int, weights []float64, stride int) {
	eliminate(m, first, weights, stride)
}

// Substitute multiplies the panel of rows from first by the inverse of the triangle's transpose.
func (m Matrix) Substitute(first int, t *Triangle) { substitute(m, first, t) }

// AddDots adds ⟨x, row k⟩ to each dst[k].
func (m Matrix) AddDots(dst, x []float64) { addDots(m, dst, x[:m.Width]) }

func (m Matrix) row(k int) []float64 { return m.Cells[k*m.Stride:][:m.Width] }

func plainEliminate(m Matrix, first int, weights []float64, stride int) {
	for r := range Panel {
		for k := range first {
			plainAxpy(m.row(first+r), -weights[k*stride+r], m.row(k))
		}
	}
}

func plainSubstitute(m Matrix, first int, t *Triangle) {
	for r := range Panel {
		row := m.row(first + r)
		for k := range r {
			plainAxpy(row, -t[k][r], m.row(first+k))
		}
		for i := range row {
			row[i] *= t[r][r]
		}
	}
}

func plainAddDots(m Matrix, dst, x []float64) {
	for k := range dst {
		dst[k] += plainDot(x, m.row(k))
	}
}
