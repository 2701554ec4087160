//go:build !goexperiment.simd

package kernel

func dot(a, b []float64) float64                     { return plainDot(a, b) }
func squaredDistance(a, b []float64) float64         { return plainSquaredDistance(a, b) }
func axpy(dst []float64, alpha float64, x []float64) { plainAxpy(dst, alpha, x) }
func least(values []float64) float64                 { return plainLeast(values) }
func tileDistances(dst, x, tiles []float64)          { plainTileDistances(dst, x, tiles) }
func tileDots(dst, x, tiles []float64)               { plainTileDots(dst, x, tiles) }
