// Package sectional estimates the sectional curvature of data from the distances within it.
//
// In a triangle abc with m the midpoint of bc, the median am is longer than Euclid's on a sphere and
// shorter in hyperbolic space: ξ = am² + bc²/4 − (ab² + ac²)/2 has the curvature's sign. This corrects
// the formula in section 2.2 of "Latent Riemannian Diffusion Models with Mixed Curvature". Each triangle
// is solved for the curvatures that explain its ξ, and many triangles vote.
//
// Up to 1,000 triangles are drawn from up to 3,000 points, with sides up to about the median distance. No sample holds
// an exact midpoint, so each triangle gives a range of curvatures, and the estimate is the median of the ranges' ends.
// Where one constant curvature explains all the distances between 96 points, that fit replaces it. A cloud's interval
// is widened by the change in distances between two graphs, which stands for their zig-zag. Flat means that the
// interval holds 0 and lies within ±1/scale². A tree's suggested curvature is −100/scale².
//
// Repeats of one place are merged first, as they would leave the neighbour graph full of holes. Looser bunches look
// negative or mixed, so such a verdict gives way to that of an evenly spread subset, if one flat or positive curvature
// explains it. In a lattice many paths are equally short, and ξ takes both signs. Where a quarter of the triangles have
// such ties, the midline is measured instead, which in flat space is half the third side. Triangles that wrap round a
// cylinder look positive, so a positive verdict also needs a sphere to explain the distances better than flat space
// does.
package sectional
