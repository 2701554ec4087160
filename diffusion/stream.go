package diffusion

import "math/rand/v2"

// Stream returns the random numbers of sample number index under a seed. Each sample has its own
// stream, so it comes out the same however the samples are batched.
func Stream(seed uint64, index int) *rand.Rand {
	high := scramble(seed)
	low := scramble(high + uint64(index))
	return rand.New(rand.NewPCG(scramble(high^low), low))
}

// Streams returns the streams of the n samples from number first on.
func Streams(seed uint64, first, n int) []*rand.Rand {
	streams := make([]*rand.Rand, n)
	for i := range streams {
		streams[i] = Stream(seed, first+i)
	}
	return streams
}

// scramble is SplitMix64's bijection. Without it, neighbouring seeds would give related PCG states.
func scramble(v uint64) uint64 {
	v += 0x9e3779b97f4a7c15
	v = (v ^ v>>30) * 0xbf58476d1ce4e5b9
	v = (v ^ v>>27) * 0x94d049bb133111eb
	return v ^ v>>31
}
