//go:build !goexperiment.simd || !amd64

package kernel

// settle ends a run of kernels before scalar work. Only x86 vector code needs it.
func settle() {}
