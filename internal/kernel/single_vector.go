//go:build goexperiment.simd

package kernel

import "simd"

func singleDistances(dst *[Queries * Tile]float32, queries, tile []float32) {
	var zero simd.Float32s
	w, dim := zero.Len(), len(queries)/Queries
	qa, qb, qc, qd := queries[:dim], queries[dim:][:dim], queries[2*dim:][:dim], queries[3*dim:][:dim]
	for lane := 0; lane < Tile; lane += 2 * w {
		a0, a1, b0, b1, c0, c1, d0, d1 := zero, zero, zero, zero, zero, zero, zero, zero
		for j := range qa {
			row := tile[j*Tile+lane : j*Tile+lane+2*w]
			p0, p1 := simd.LoadFloat32s(row), simd.LoadFloat32s(row[w:])
			v := simd.BroadcastFloat32s(qa[j])
			e0, e1 := p0.Sub(v), p1.Sub(v)
			a0, a1 = e0.MulAdd(e0, a0), e1.MulAdd(e1, a1)
			v = simd.BroadcastFloat32s(qb[j])
			e0, e1 = p0.Sub(v), p1.Sub(v)
			b0, b1 = e0.MulAdd(e0, b0), e1.MulAdd(e1, b1)
			v = simd.BroadcastFloat32s(qc[j])
			e0, e1 = p0.Sub(v), p1.Sub(v)
			c0, c1 = e0.MulAdd(e0, c0), e1.MulAdd(e1, c1)
			v = simd.BroadcastFloat32s(qd[j])
			e0, e1 = p0.Sub(v), p1.Sub(v)
			d0, d1 = e0.MulAdd(e0, d0), e1.MulAdd(e1, d1)
		}
		a0.Store(dst[lane:])
		a1.Store(dst[lane+w:])
		b0.Store(dst[Tile+lane:])
		b1.Store(dst[Tile+lane+w:])
		c0.Store(dst[2*Tile+lane:])
		c1.Store(dst[2*Tile+lane+w:])
		d0.Store(dst[3*Tile+lane:])
		d1.Store(dst[3*Tile+lane+w:])
	}
}
