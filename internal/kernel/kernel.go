// Package kernel holds the innermost loops of geometry and diffusion. Each has a vector form, built
// under GOEXPERIMENT=simd, and a plain twin that serves other builds and is its test oracle.
// The two agree to rounding, not to the last bit.
package kernel

// Dot is Σ a[i]·b[i]. b is at least as long as a.
func Dot(a, b []float64) float64 { return dot(a, b[:len(a)]) }

// SquaredDistance is Σ (a[i] − b[i])². b is at least as long as a.
func SquaredDistance(a, b []float64) float64 { return squaredDistance(a, b[:len(a)]) }

// Axpy adds alpha·x to dst. x is at least as long as dst.
func Axpy(dst []float64, alpha float64, x []float64) { axpy(dst, alpha, x[:len(dst)]) }

// Min is the least of the values, which hold no NaN, and +Inf if there are none.
func Min(values []float64) float64 { return least(values) }

// Sqrt replaces each value by its square root.
func Sqrt(values []float64) { roots(values) }
