// Package tube builds the tube sampler, which spends network calls only where they matter.
//
// Above some noise level a few Gaussians describe the noised data, so sampling starts there at no
// cost. Well inside the tube round the data the denoiser is the projection onto it, so one call
// finishes. Calibrate places the calls between the two so as to follow a fine-grained solution,
// and finds the fewest that keep its quality.
//
// # From data
//
//  1. The start. The data is split by k-means into at most 96 cells of at least 20 distinct points, each with its own
//     Gaussian. Sampling starts from that mixture under noise 1.5 times as wide as a cell, which smooths the ripple
//     from cell to cell to about 1%. The level is doubled for as long as a fine-grained solution from it is farther
//     from the data than one from pure noise.
//  2. The calls start as DPM-Solver++, evenly spaced in log σ. Each level and weight is then adjusted in turn, toward
//     the fitted shape and a fine-grained solution from the same particles. The radius gives only the first guess at
//     the last level.
//  3. The default is the fewest calls that keep the fine-grained quality: sliced W1 within 5%, mean distance from the
//     shape within 8% (or from the nearest point within 2.5%), and each column's spread within 3%. Failing that, it is
//     32 calls from pure noise.
//
// # From a network alone
//
// [Distil] needs no data. A third-order solver takes noise to samples in 30 calls, for nearly half of the budget. The
// start is the Gaussian of rank up to 64 whose own flow best follows those paths, or one for each class; rows of up to
// 64 numbers get cells. Each plan's levels and coefficients are then fitted by Levenberg–Marquardt on other paths,
// where errors in the mean and the spreads count for more than a single sample's. Plans of 4 and 7 calls come first,
// then the lists for diffusers, then 5, 3, 6, 2, 1 and 10 calls. A plan's miss is measured on some dozens of samples
// that nothing was fitted to.
//
// [Misfit] checks a prediction type. What a true denoiser leaves of some added noise is uncorrelated with its guess at
// it, and the misfit is that correlation, over five levels. An import tries other types and schedules where it is above
// 0.08.
package tube
