package cloud

import "math/rand/v2"

// Subset copies n of the points, or all if there are fewer, in a random order.
func (c Cloud) Subset(n int, random *rand.Rand) Cloud {
	return c.Pick(random.Perm(c.Len())[:min(n, c.Len())])
}

// Resample draws n points with replacement, from a cloud that has at least one.
func (c Cloud) Resample(n int, random *rand.Rand) Cloud {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = random.IntN(c.Len())
	}
	return c.Pick(indices)
}
