// Package embedding places the points of a metric, such as a graph's nodes, in a product of spheres, flat and
// hyperbolic spaces. It finds their coordinates, the curvatures and, unless it is given, the signature.
//
// It lowers the distortion: the mean over pairs of |embedded distance / true distance − 1|. Signatures and starts
// race on a small sample of the points. The winner takes in the rest, and is fitted by L-BFGS to all pairs, or in
// a large set to the pairs with a landmark and those between near neighbours.
//
// # Method
//
// A point is a tangent vector at the origin, which has a meaning at any curvature, so a factor can pass from a sphere
// to a hyperbolic space as it is fitted. L-BFGS lowers a smoothed distortion, which it sharpens as it goes,
// preconditioned by how stiffly each node is held along its ray and across it.
//
//  1. A race runs on 96 random nodes, or three for each dimension. Its 36 entrants share the dimensions among up to
//     five factors. They start from the axes of classical scaling, bent a little or wrapped round a sphere, or from a
//     tree grown as in Sarkar's "Low Distortion Delaunay Embedding of Trees in Hyperbolic Plane".
//  2. The leader is varied until that stops helping: a factor is flattened, joins another, gives up its narrowest axis,
//     or starts again from what the others leave unexplained. Each further factor or curvature must lower the
//     distortion by 1.5%.
//  3. A final among the best is held on three times as many nodes.
//  4. The winner takes in the other nodes. Beyond 1,414 nodes it is fitted to at least 128 landmarks and each node's 8
//     nearest neighbours, so time and memory grow in step with the nodes. A node that gets stuck starts again beside a
//     neighbour.
//
// Points stop at 15 radii of curvature from the origin, where a float64 still tells neighbours apart, so a written
// curvature that is too steep for the data gives a high distortion. With spare dimensions, several signatures fit
// equally well. A seed gives the same points on any number of cores.
package embedding
