//go:build goexperiment.simd

package kernel

import "simd"

func eliminate(m Matrix, first int, weights []float64, stride int) {
	var zero simd.Float64s
	w, cells, rowStride := zero.Len(), m.Cells, m.Stride
	for i := 0; i < m.Width; i += w {
		a, b, c, d, at := zero, zero, zero, zero, i
		for from, end := 0, first*stride; from < end; from += stride {
			weight, v := weights[from:from+Panel:from+Panel], simd.LoadFloat64s(cells[at:at+w:at+w])
			a, b = simd.BroadcastFloat64s(weight[0]).MulAdd(v, a), simd.BroadcastFloat64s(weight[1]).MulAdd(v, b)
			c, d = simd.BroadcastFloat64s(weight[2]).MulAdd(v, c), simd.BroadcastFloat64s(weight[3]).MulAdd(v, d)
			at += rowStride
		}
		subtract(cells[at:], a)
		subtract(cells[at+rowStride:], b)
		subtract(cells[at+2*rowStride:], c)
		subtract(cells[at+3*rowStride:], d)
	}
}

func subtract(dst []float64, v simd.Float64s) { simd.LoadFloat64s(dst).Sub(v).Store(dst) }

func substitute(m Matrix, first int, t *Triangle) {
	aa, ab, ac, ad := simd.BroadcastFloat64s(t[0][0]), simd.BroadcastFloat64s(-t[0][1]), simd.BroadcastFloat64s(-t[0][2]), simd.BroadcastFloat64s(-t[0][3])
	bb, bc, bd := simd.BroadcastFloat64s(t[1][1]), simd.BroadcastFloat64s(-t[1][2]), simd.BroadcastFloat64s(-t[1][3])
	cc, cd, dd := simd.BroadcastFloat64s(t[2][2]), simd.BroadcastFloat64s(-t[2][3]), simd.BroadcastFloat64s(t[3][3])
	ra, rb, rc, rd := m.row(first), m.row(first+1), m.row(first+2), m.row(first+3)
	for i, w := 0, aa.Len(); i+w <= m.Width; i += w {
		a := simd.LoadFloat64s(ra[i : i+w]).Mul(aa)
		b := a.MulAdd(ab, simd.LoadFloat64s(rb[i:i+w])).Mul(bb)
		c := b.MulAdd(bc, a.MulAdd(ac, simd.LoadFloat64s(rc[i:i+w]))).Mul(cc)
		d := c.MulAdd(cd, b.MulAdd(bd, a.MulAdd(ad, simd.LoadFloat64s(rd[i:i+w])))).Mul(dd)
		a.Store(ra[i : i+w])
		b.Store(rb[i : i+w])
		c.Store(rc[i : i+w])
		d.Store(rd[i : i+w])
	}
}

func addDots(m Matrix, dst, x []float64) {
	var zero simd.Float64s
	w, k := zero.Len(), 0
	for ; k+4 <= len(dst); k += 4 {
		ra, rb, rc, rd := m.row(k)[:len(x):len(x)], m.row(k + 1)[:len(x):len(x)], m.row(k + 2)[:len(x):len(x)], m.row(k + 3)[:len(x):len(x)]
		a, b, c, d := zero, zero, zero, zero
		for i := 0; i+w <= len(x); i += w {
			v := simd.LoadFloat64s(x[i : i+w])
			a, b = simd.LoadFloat64s(ra[i:i+w]).MulAdd(v, a), simd.LoadFloat64s(rb[i:i+w]).MulAdd(v, b)
			c, d = simd.LoadFloat64s(rc[i:i+w]).MulAdd(v, c), simd.LoadFloat64s(rd[i:i+w]).MulAdd(v, d)
		}
		dst[k] += sumLanes(a)
		dst[k+1] += sumLanes(b)
		dst[k+2] += sumLanes(c)
		dst[k+3] += sumLanes(d)
	}
	for ; k < len(dst); k++ {
		dst[k] += dot(x, m.row(k))
	}
}
