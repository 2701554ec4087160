//go:build goexperiment.simd

package kernel

import "simd"

func combine(dst, weights, rows []float64, stride int) {
	var zero simd.Float64s
	w, i := zero.Len(), 0
	for ; i+4*w <= len(dst); i += 4 * w {
		out := dst[i : i+4*w]
		s0, s1, s2, s3 := simd.LoadFloat64s(out), simd.LoadFloat64s(out[w:]), simd.LoadFloat64s(out[2*w:]), simd.LoadFloat64s(out[3*w:])
		at := i
		for _, weight := range weights {
			v, row := simd.BroadcastFloat64s(weight), rows[at:at+4*w]
			s0, s1 = simd.LoadFloat64s(row).MulAdd(v, s0), simd.LoadFloat64s(row[w:]).MulAdd(v, s1)
			s2, s3 = simd.LoadFloat64s(row[2*w:]).MulAdd(v, s2), simd.LoadFloat64s(row[3*w:]).MulAdd(v, s3)
			at += stride
		}
		s0.Store(out)
		s1.Store(out[w:])
		s2.Store(out[2*w:])
		s3.Store(out[3*w:])
	}
	for ; i+w <= len(dst); i += w {
		sum, at := simd.LoadFloat64s(dst[i:i+w]), i
		for _, weight := range weights {
			sum = simd.LoadFloat64s(rows[at:at+w]).MulAdd(simd.BroadcastFloat64s(weight), sum)
			at += stride
		}
		sum.Store(dst[i : i+w])
	}
	if i < len(dst) && len(weights) > 0 {
		plainCombine(dst[i:], weights, rows[i:], stride)
	}
}

func addSquares(dst, rows []float64) {
	var zero simd.Float64s
	for w := zero.Len(); len(rows) > 0; rows = rows[len(dst):] {
		for i := 0; i+w <= len(dst); i += w {
			v := simd.LoadFloat64s(rows[i : i+w])
			v.MulAdd(v, simd.LoadFloat64s(dst[i:i+w])).Store(dst[i : i+w])
		}
	}
}

func multiply(dst, a, b []float64) {
	var zero simd.Float64s
	w, i := zero.Len(), 0
	for ; i+w <= len(dst); i += w {
		simd.LoadFloat64s(a[i : i+w]).Mul(simd.LoadFloat64s(b[i : i+w])).Store(dst[i : i+w])
	}
	plainMultiply(dst[i:], a[i:], b[i:])
}
