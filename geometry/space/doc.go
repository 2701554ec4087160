// Package space holds the spaces of constant curvature, the torus, the rotations and their products, as in
// "Latent Riemannian Diffusion Models with Mixed Curvature".
//
// A point or a tangent vector is a flat slice: the factors' coordinates, one factor after another.
// Methods write to dst, which has Width entries and may be the same slice as an argument.
//
// # Adding a space
//
// A space is one file, as torus.go is, whose init adds a definition under its letters. Other packages ask a [Factor] or
// a [Block] what it can do, and never which letter it has.
//
//  1. Implement geometry: Exp, Log, transport, the projections, and the check of a file's coordinates. Add a signature
//     to laws_test.go.
//  2. Noise is added in a standard space. A space that is not compact has its tangent space at the origin for that, and
//     is now done. A compact one names its standard kind, and gives the maps there and back.
//  3. A new standard kind also gives its volume, a uniform draw and its Block. There, Motion has the Brownian steps and
//     the heat kernel, Bend the normal law of narrow components, and Periodic, Radial and Antipodal tell package
//     trainer how a network sees the coordinates.
//
// Add the signature to the tests of diffusion/riemann, and the name to the list of kinds of factor in package serve. A
// new way to write points in a file is a form in units.go. A new symmetry needs a field of Block, and its graph
// operations in package trainer, as rdm_signs.go has. That package writes wrapped normals and the divergence again as
// graph operations, to differentiate them, and tests hold those to this package's.
//
// A point of so3 is 2q with w first, which has the curvature ¼. [Units] converts between points and rows.
package space
