//go:build goexperiment.simd

package kernel

import "simd/archsimd"

// settle ends a run of kernels before scalar work. They leave the registers' upper halves in use, and until those
// are cleared, math.Exp, which mixes old and new instructions, is many times slower on some processors.
func settle() {
	if archsimd.X86.AVX() {
		archsimd.ClearAVXUpperBits()
	}
}
