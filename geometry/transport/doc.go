// Package transport measures how far apart two clouds are, by the cost of moving one onto the other.
// Every point of a cloud has the same mass, and the clouds may differ in size.
//
// A network simplex method works on a few candidate arcs a point. A vectorised pass over all pairs proposes new ones
// and gives a lower bound. The dual prices start from the same problem on a quarter of the points. There is no cap on
// iterations: the search ends when the cost and the bound agree to 1e-10, relatively. If rounding stops it sooner, 1e-6
// is accepted, and anything worse is an error.
//
// Costs are stored, in at most 512 MB, from 40 dimensions on and for geodesics; past that size each pass computes them
// again. [Sliced] serves clouds of any size.
package transport
