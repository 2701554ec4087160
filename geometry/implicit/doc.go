// Package implicit measures the injectivity radius (reach) of a zero set {x : F(x) = 0}, and fits
// such an F to a cloud.
//
// The radius is min(R1, R2). R1 is one over the largest norm of the second fundamental form, which
// is where the determinant of Theorem 3.7 of "The Geometry of Phase Transitions in Diffusion Models:
// Tubular Neighbourhoods and Singularities" vanishes. R2 is half the length of the shortest chord
// that is normal to the set at both ends.
//
// # Searching a box
//
// The box is halved until interval arithmetic shows that each cell is empty, or holds one sheet whose normal and
// curvature vary little. That finds parts down to about 10⁻¹¹ of the box's coordinates. Points then climb to the peaks
// of curvature, and likely chords are refined by Newton's method; saddles and whole families of chords count. These
// last steps are local searches, not proofs. The interval is ±10⁻⁸ of the radius, plus what rounding in F can move the
// zero set. Beside a removable pole, rounding hides the curvature, so the search keeps out and the interval is ±0.1%.
//
// When the budget of cells runs out, the search follows the least regular cells and samples the rest. Above ten
// variables it has only random starts. Components are counted up to dimension 3, and only by a whole search.
//
// # Fitting a cloud
//
// Within the cloud's affine span, [FitCloud] tries a sphere, quadrics (in up to 16 dimensions), a cubic (7) and a
// quartic (5), simplest first. Each is fitted by geometric distance, and corrected for the outward shift that noise
// gives a curved shape. A fit must pass all of these tests:
//
//   - Held-out points fit as well as the others.
//   - Residuals are uncorrelated at every scale and round every point, which turns away ripples and bumps.
//   - Residuals are bell-shaped, which turns away close sheets and filled bands.
//   - Outliers are under 2% and scattered, so that no small component is lost.
//   - The points spread in every tangent direction, unlike a knot on a torus.
//   - Where quadrics cannot be fitted, the points are even over the sphere, unlike embeddings that merely have unit
//     norm.
//   - The radius is over 8 times the noise, known to 20%, and agrees with Federer's formula.
//
// Only the part of the zero set that the points cover counts. The interval is a jackknife's, widened for a ripple just
// too faint for the tests.
//
// # AEIR
//
// For the paper's Algorithm 1, package trainer learns F: one hidden layer of 96 sine and cosine pairs beside a skip
// connection a + b·x + c‖x‖², with a loss that keeps F's gradients orthonormal. Unlike the paper, it takes the
// dimension, components, edges and the singular and flat verdicts from package reach. It trains on a third of the
// points, and solves for the output layer on up to 8,000 others. The zero set must pass the tests above within two
// tries, and the interval comes from solving again on halves.
package implicit
