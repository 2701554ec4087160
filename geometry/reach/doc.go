// Package reach measures the injectivity radius (Federer's reach) of the shape that a cloud of points
// lies on: the thickness of the widest tube in which every point has one nearest point on the shape.
//
// The radius is the smaller of R1, the least radius of curvature, and R2, half the shortest chord
// that is normal to the shape at both ends. Both are read from polynomial patches whose size is
// chosen point by point, or from one equation where that explains the whole cloud. Federer's formula,
//
//	reach = inf ‖y − x‖² / (2·dist(y − x, TₓM)),
//
// then checks that the patches join smoothly. Data that cannot support a radius gets a Verdict that
// says why, and no radius.
//
// # Method
//
//  1. Standard form. Duplicates are merged, directions that hold only rounding or noise are dropped, and the points are
//     put in an order that depends only on their shape. Points far closer to each other than to any others are repeats
//     with jitter, and are replaced by their mean.
//  2. Dimension. Neighbourhoods grow until most show a gap in their principal spreads. Where two scales show two
//     dimensions the finer wins, so a close coil is a curve. The exceptions are the rows of a scan, and a ribbon whose
//     width is bell-shaped noise. Data of four or more columns that shows no shape gets the rounded answer of package
//     dimension.
//  3. Patches. Each is a polynomial over a tangent plane, of degree 10 on curves, 8 on surfaces and less above, up to
//     dimension 10. It grows while the error of its curvature falls and its residuals show no pattern. It admits only
//     points that it predicts, which keeps out other sheets and outliers.
//  4. Untidy noise. If one normal law does not explain the residuals, the cloud is covered again as if it were
//     everywhere as noisy as at its worst. Sigma clipping over the 40 nearest residuals then gives each point a level
//     and sets aside the tails, unless they lie together as a bump does. A third cover weighs each point by its level,
//     raised by the design effect where near points share their noise.
//  5. R1. Curvature is maximised over the patches, which are then recentred on the peaks. The largest of many noisy
//     readings is too large, so each is lowered by the median of the largest of N normal errors, where N counts those
//     that could be at the top (Chernozhukov, Lee and Rosen, "Intersection Bounds"). A noisy closed curve is also
//     fitted whole, by a Fourier series.
//  6. R2. Nearly normal chords between patches are refined by Newton's method. Two patches through the same points are
//     one sheet.
//  7. Check. A pair of points well below Federer's formula marks a singularity. Under noise σ, a vague peak of
//     curvature κ that has fallen by a third within √(2σ/κ) on both sides gets no radius, since a corner would fit as
//     well.
//  8. One equation. Unless the interval is already under 0.6% wide, implicit.FitCloud is tried. It is used if it is
//     narrower and the patches do not contradict it.
//
// # Verdicts
//
// A cloud is not resolved if its interval would be wider than 40% of the radius, or 10% with under 130 points a
// dimension, or would reach a fifth below it. Where R2 is the radius, R1 is given only if it is known to 10% without
// noise, or 40% with it. Under noise the upper bound is at least the lower quartile of the local radius, since a few
// places prove nothing there. Fewer than 10 distinct points are an error, unless they are repeated five times over,
// which is a shape of dimension 0.
//
// Rounding to 4 to 8 digits counts as noise, and uneven noise is given as its root mean square, without the outliers. A
// cloud in a flat space is noisy, and not flat, if a fifth of its chords have their middle in a gap, or if it fills its
// columns.
//
// Sixteen or more pieces side by side, nearer than they bend, are the rows of a grid on one shape. Six to fifteen that
// also fit a surface are sparse, and fewer are separate curves. A coil is read as its surface if its points are less
// than about three times closer along it than across, or if its pitch is under about ten times the noise. On an exactly
// symmetric grid, rounding decides the order of the points, so a rotation can move the answer within its interval.
//
// # Meshes
//
// Faces, in any orientation, give the pieces and the edges. Vertices that coincide to seven digits are one. A crease is
// a fold of 80° or more, or one of over 10° that is four times any beside it, unless the vertices' noise explains it. A
// crease or an edge with three faces is singular, and a mesh without one that folds by over 41° is sparse. A radius
// must fit between the faces too; if it does not, points are added along the long edges of cylinders and cones. Faces
// are ignored if over a tenth of the points are in none. Where no resolved fit follows the faces, queries are projected
// onto the faces themselves.
//
// # Scales
//
// [Smooth] and [SmoothCurve] measure the shape after a Gaussian blur. Ripples shorter than about two scales vanish, and
// sheets nearer than that merge. The scales fall by factors of √2 from a quarter of the cloud's own radius, until there
// are 12, the points are too far apart, or a finer one would take long. A scale gets no number if over 5% of the points
// are too far apart for it, if under half are covered, if the interval would be over 60% wide, or if the smoothed shape
// crosses itself. A sheet that folds back within a scale becomes an edge, with a radius of about half the scale.
package reach
