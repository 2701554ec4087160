// Package jacobian reads geometry from a denoiser, with no data and no radius.
//
// The Jacobian of D(x, σ) is J = Cov[clean point | x]/σ². Near a shape, and for small σ, it has one
// eigenvalue 1/(1 − δκ) for each tangent direction, at depth δ along a normal in which that direction has
// curvature κ, and 0 for each normal. So its trace counts dimensions, and its largest eigenvalue grows
// without bound where the nearest point stops being unique.
//
// Products with J are finite differences, so any diffusion.Denoiser will do.
//
// A stretch is the largest eigenvalue, by six steps of Lanczos's method, and errs low if at all. Each finite difference
// has the length √(10⁻⁵·σ·‖x‖), which balances the denoiser's curvature against float32's rounding.
//
// A point's dimension is the mean trace at eight noised places: the point plus and minus each of four noise vectors. A
// trace is exact in up to 24 coordinates. In more it takes 24 random products, or 6 of a slow network, as in "Hutch++:
// Optimal Stochastic Trace Estimation" where the rank is low and by Hutchinson's estimate elsewhere. A model's
// dimension is the median of the longest run of three or more scales that agree within 12%.
//
// FLIPD ("A Geometric View of Data Complexity: Efficient Local Intrinsic Dimension Estimation with Diffusion Models")
// takes the trace at the clean point, and adds σ² times the score's squared norm. That suits an exact denoiser, but a
// network of images has never seen a clean point, and gives negative dimensions there.
package jacobian
