// Package phase finds the phase transitions of a diffusion model and sets them beside the tube
// round its data, as in "The Geometry of Phase Transitions in Diffusion Models: Tubular
// Neighbourhoods and Singularities". Equation and appendix numbers refer to that paper.
//
// A particle at DDPM step t is θ·y + √(1 − θ²)·z in model units, for a clean point y, standard
// normal z and θ = √ᾱₜ. Every length and noise level in a Result is in the data's units.
//
// # Method
//
// The tube. Up to 10,000 particles go forward, and Γ is their share inside. Its inflection t_c is where its smoothed
// slope is steepest. Each of up to 8 components also gets a tube of its own radius. In few dimensions much of N(0, I)
// lies inside the tube, so high shares outside are never reached.
//
// Ridges. A particle whose stretch is above 2 is more than half way to a centre of curvature, or between two sheets.
// Their share rises and falls with the noise, and its peak is placed if at least 10 particles make it.
//
// Late starts. Each run starts at one of about 27 steps, from N(0, I), N(0, I/d) or the noised data's Gaussian. It
// takes at most 60 second-order strides, each lowering σ by a factor of up to 1.2, and its samples are compared with
// the data by exact optimal transport. Runs share their random numbers, so neighbours err together. A brief analysis
// starts from two of those laws at nine levels, with strides of up to 1.4. The cost of a call is estimated from the
// model's size and never timed, so that a seed gives one result.
//
// Transitions. Standard errors come from 25 independent batches. Two rises count as two if the lull between them is at
// most half as steep as each, and less steep by 4 standard errors. The onset is where a rise has left the noise and
// made a tenth of its height.
//
// Summaries. In many coordinates all points are about equally far apart, and blurred samples are the nearest of all, so
// plain W1 cannot see harm. Each point is then cut down to its first eight principal coordinates and its lengths within
// axes 9 to 24, 25 to 64, and the rest. The distance is the root sum of squares of the Wasserstein distances along
// each, a lower bound on the whole. The axes and the two sides of the floor share no point.
//
// The score field lies in the plane of the first two coordinates, or of the principal axes where those show much more.
// Its squared Jacobian is by differences over a 64 × 64 grid. The tube's edge is probed at up to 256 points, at 0.99 of
// the radius, and the turn is the highest step at which the score points in at all of them; a network may have none.
//
// Thermodynamics (appendix G). The free energy β/2 · KL(pₜ ‖ N(0, I)) comes from integrating de Bruijn's identity, and
// the Fisher information from the Fokker–Planck equation, so both are as good as the score. Symmetry breaks at the
// highest step where the potential (32) is not convex along the data's widest axis.
package phase
