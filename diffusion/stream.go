package diffusion

import "math/rand/v2"

// Stream returns the random numbers of sample number index under a seed. Each sample has its own
// stream, so it comes out the same however the samples are batched.
func Stream(seed uint64, index int) *rand.Rand { return Streams(seed, index, 1)[0] }

// Streams returns the streams of the n samples from number first on.
func Streams(seed uint64, first, n int) []*rand.Rand {
	sources, generators, streams := make([]rand.PCG, n), make([]rand.Rand, n), make([]*rand.Rand, n)
	high := scramble(seed)
	for i := range streams {
		low := scramble(high + uint64(first+i))
		sources[i].Seed(scramble(high^low), low)
		generators[i] = *rand.New(&sources[i])
		streams[i] = &generators[i]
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
