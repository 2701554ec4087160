//go:build !goexperiment.simd

package kernel

func decay(values []float64, floor, rate float64) { plainDecay(values, floor, rate) }
