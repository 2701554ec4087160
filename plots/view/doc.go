// Package view lays two of a model's columns, or a factor of a curved space, out on the plane, as a map, a disc
// or a box. It finds densities there, and draws them and points.
//
// A likelihood map is the mixture's closed form at every cell, times the network's effect. The log of that effect is
// small and smooth, so it takes one call for each 1.25 in the log of the noise's variance, and paths that have come
// together share their calls. The result is held to the exact likelihood at 24 cells, and is made again more finely, up
// to three times, while it is off by over 0.05 nats.
//
// Cells that miss the frame's mass by over 0.5% are scaled to it. Where that would move them by over 0.04 nats, a map
// or torus shows the density after noise of 0.6 cells, and other pairs are estimated from samples.
//
// An estimate spreads each sample by the narrowest Gaussian that covers about 50 others, from half a cell to 6% of the
// frame's height, and one sample's worth over the whole frame. Its seed is fixed. A frame that holds under 200 samples
// is refused.
package view
