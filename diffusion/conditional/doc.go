// Package conditional draws a diffusion model's rows given the values or ranges of some columns, with no retraining.
//
// A flat model and a Riemannian one both start from a mixture. Its terms are close to Gaussians in the columns of
// a row, which are conditioned in closed form, and importance weights make up the difference. The draws are then
// noised, and the network takes them back down its flow, guided so that they end within the conditions.
// Reject serves where the conditions are common.
//
// # Flat models
//
// At each level the clean point is taken to be Gaussian, with the denoiser's answer for its mean and its derivative for
// its covariance, and is conditioned ("Tweedie Moment Projected Diffusions for Inverse Problems"). On a thin shape,
// that moves it along the shape. Each range adds a call to every level, and so does each of the first four values. A
// row that had to go where the network has no data is drawn again. If nine in ten do, or the conditions lie beyond all
// but a ten-millionth of the cells, they count as impossible.
//
// # Riemannian models
//
// One of 32 draws from the conditioned mixture is picked by importance weights, which is all that a model without a
// network needs. Otherwise the components are first reweighted by the model's density at 512 rows that meet the
// conditions; gaps are filled without that. On rotations the guided flow starts from at most 9° of noise about each
// axis, and the nearest of 256 draws is moved onto the known cells of a matrix. A conditional density is a ratio of two
// densities, whose missing columns are integrated out by importance sampling, with 64 rough likelihoods a row.
package conditional
