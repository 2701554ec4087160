// Package riemann is diffusion on spheres, tori, hyperbolic spaces and their products, after
// "Latent Riemannian Diffusion Models with Mixed Curvature": noising, sampling and likelihoods.
//
// A Chart takes the data to a standard space of lines, circles and unit spheres, where the noise
// is Brownian motion for a time s, so s is a variance. On lines this is the paper's process with
// drift U = ½ grad log p₀, rescaled by √(1+s). A Field estimates the score of the noised data there:
// usually a Mixture from Fit, which a network then corrects.
//
// # Fitting
//
// The mixture has anisotropic, heavy-tailed components, at most one for 20 distinct points and 384 in all. Ever larger
// ones are tried for about half of the time, and validation picks. The correction is kept only if it lowers the exact
// validation NLL by a standard error. A mixture that is left alone, with up to 32,768 rows, then takes five more passes
// over all rows.
//
// Data of up to four coordinates may hold finer detail, and then gets a component for 5 points. The mixtures so far are
// blended with kernel estimates of eight widths, from within a point's nearest neighbour to its 64th. A new mixture and
// the correction, which gains hashed grids, learn from draws of that blend. A place that is listed twice is likely to
// come up again, so its later rows get the narrowest blur, up to a tenth of the mass, which costs new places at most
// 0.11 nats. So that no training point is kept, all copies of a row are first moved together by about a short gap
// between rows, and blurred by at least as much.
//
// On a product, each line, angle and sphere is measured for its own scale. The factors are also fitted apart, with up
// to 768 components between them, and validation blends the product of their mixtures with the joint one.
//
// # Rotations
//
// A rotation is a point of the sphere of unit quaternions, on which q and −q count as one. Distances there are half the
// angles, so a level σ is 2σ radians about each axis. The heat kernel is the sum of the sphere's from q and from −q. A
// narrow component is normal in the coordinates of the nearer sign, and fades into the heat kernel before it reaches a
// half turn. The network sees only the rotation's matrix, so the symmetry holds for any weights.
//
// # Sampling and likelihoods
//
// The default sampler measures the correction at every level, on 512 points. It draws from the mixture, adds noise up
// to the level above which the correction hardly matters, and follows the flow down by a predictor and corrector. More
// steps start higher, so they converge on the model's own density. These samplers cannot be a diffusion.Plan, since
// points cannot be added: [Model.SampleSDE] moves by Exp, and the others carry earlier answers along by parallel
// transport.
//
// A likelihood follows the probability flow with steps that adapt to each point. On a sphere or torus of up to two
// dimensions it takes the mixture's part in closed form. The two bounds' gaps to it are measured on 100 random rows.
package riemann
