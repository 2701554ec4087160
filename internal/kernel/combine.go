package kernel

// Lanes is a row length that every vector width divides. The kernels of this file are fastest on
// multiples of it.
const Lanes = 8

// Combine adds Σₖ weights[k]·rows[k·stride + i] to each dst[i]: a vector times a matrix.
// dst does not overlap the parts of rows that are read.
func Combine(dst, weights, rows []float64, stride int) {
	combine(dst, weights, rows, stride)
	settle()
}

// Multiply sets dst[i] to a[i]·b[i]. a and b are at least as long as dst.
func Multiply(dst, a, b []float64) { multiply(dst, a, b) }

// AddSquares adds to dst[i] the squares in column i of a matrix whose rows are as long as dst, a multiple of Lanes.
func AddSquares(dst, rows []float64) { addSquares(dst, rows) }

func plainAddSquares(dst, rows []float64) {
	for ; len(rows) > 0; rows = rows[len(dst):] {
		for i, v := range rows[:len(dst)] {
			dst[i] += v * v
		}
	}
}

func plainCombine(dst, weights, rows []float64, stride int) {
	for k, weight := range weights {
		plainAxpy(dst, weight, rows[k*stride:])
	}
}

func plainMultiply(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}
