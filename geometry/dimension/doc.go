// Package dimension measures the intrinsic dimension of a cloud, at every scale and at every point.
//
// It finds the neighbours of some anchors among all the points, and reads neighbourhoods of 8, 16, 32… of them.
// Where their variances drop after the same number of directions, those are tangents. Elsewhere it takes how fast
// balls fill up, and the angles between their chords, and corrects both by simulated manifolds of known dimension.
//
// # Method
//
// A neighbourhood's growth is the exponent with which it fills up, as in Levina and Bickel's "Maximum likelihood
// estimation of intrinsic dimension". Its spread is the number of directions that its chords take. The first of these
// methods that applies gives the answer:
//
//   - Tangent planes: the principal variances drop after the same number of directions, and the growth agrees. The
//     interval is ±0.25 below dimension 6, and then ±1, or ±10% for a faint drop.
//   - Curved patches: they drop once each direction is cleared of a quadratic in the earlier ones. This takes 800
//     points, and reaches dimension 47.
//   - Quadratic equations: some quadratics vanish on all the points, and each takes one dimension from the span.
//   - Flat span: the whitened points grow as fast as those of a cube. The interval reaches 5% lower, since few points
//     cannot tell a solid from its surface.
//   - Calibrated neighbours: growth and spread, corrected by a polynomial that was fitted to 900 simulated manifolds.
//     The interval is a factor of about 1.21 either way. "go test ./geometry/dimension -run Calibration -recalibrate"
//     repeats the fit.
//
// The curve has the count of tangents at scales that show one, and the calibrated estimate elsewhere. Under the middle
// three methods it is scaled to meet their answer. Near copies of a row are merged first. Local dimensions are read at
// up to 1,536 points, and every row takes that of the nearest.
//
// # Columns
//
// Each column is divided by its width between the 0.5% and 99.5% quantiles, and scales are in the units of the column
// of median width. Up to 1,024 columns, a copy or a plain sum of earlier ones is left out. A column of pure noise is
// left out if it is narrow and uncorrelated, and either two more have the same spread or its spread matches the noise
// on the rest. Only there do units matter: a circle with a noisy third column has dimension 1, and with that column a
// thousand times larger it is a cylinder.
package dimension
