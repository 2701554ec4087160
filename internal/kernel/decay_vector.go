//go:build goexperiment.simd

package kernel

import "simd"

// decay takes Taylor's series of exp at a 64th of the exponent, and squares it six times.
func decay(values []float64, floor, rate float64) {
	all := simd.BroadcastFloat64s
	base, slope, cutoff := all(floor), all(rate/64), all(decayCutoff/64.0)
	one, c2, c3, c4, c5, c6, c7 := all(1), all(1.0/2), all(1.0/6), all(1.0/24), all(1.0/120), all(1.0/720), all(1.0/5040)
	w, i := one.Len(), 0
	for ; i+w <= len(values); i += w {
		lanes := values[i : i+w]
		u := base.Sub(simd.LoadFloat64s(lanes)).Mul(slope).Max(cutoff)
		e := u.MulAdd(c7, c6).MulAdd(u, c5).MulAdd(u, c4).MulAdd(u, c3).MulAdd(u, c2).MulAdd(u, one).MulAdd(u, one)
		e = e.Mul(e)
		e = e.Mul(e)
		e = e.Mul(e)
		e = e.Mul(e)
		e = e.Mul(e)
		e.Mul(e).Store(lanes)
	}
	plainDecay(values[i:], floor, rate)
}
