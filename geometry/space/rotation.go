package space

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func init() {
	definitions[Rotations] = &definition{
		// On a sphere of radius 2, the distance between two quaternions is the angle between their rotations.
		name: "rotations", usualCurvature: 0.25, embedded: true, antipodal: true, standard: Rotations,
		geometry:  func(k curvature) geometry { return rotations{sphere{embedded{k}}} },
		logVolume: func(n float64) float64 { return sphereLogVolume(n) - math.Ln2 },
		uniform:   drawDirection, block: newRotationBlock,
	}
}

// rotations is SO(3), as the sphere of quaternions (w, x, y, z) on which q and −q are one point. A tangent
// vector v at q is −v at −q. No operation picks a sign, so a path of points never jumps.
type rotations struct{ sphere }

// side is the sign that brings y nearest to x.
func side(x, y []float64) float64 {
	if shortDot(x, y) < 0 {
		return -1
	}
	return 1
}

// beside is whichever of y and −y is nearer to x.
func beside(x, y []float64) [4]float64 { return signed(side(x, y), y) }

func signed(sign float64, q []float64) [4]float64 {
	return [4]float64{sign * q[0], sign * q[1], sign * q[2], sign * q[3]}
}

func (g rotations) distance(x, y []float64) float64 {
	near := beside(x, y)
	return g.sphere.distance(x, near[:])
}

func (g rotations) log(dst, x, y []float64) {
	near := beside(x, y)
	g.sphere.log(dst, x, near[:])
}

func (g rotations) transport(dst, x, y, v []float64) {
	sign, near := side(x, y), beside(x, y)
	g.sphere.transport(dst, x, near[:], v)
	floats.Scale(sign, dst)
}

// newRotationBlock is for unit quaternions, on which a distance is half an angle of rotation. The slowest
// mode is the rotation matrix, which fades as exp(−4s). A normal law is not wrapped, so it must fade before
// it reaches the half turns, at π/2: at FadeFrom they are four deviations away even if it has only one axis.
func newRotationBlock(dim int) Block {
	b, kernel := newSphereBlock(dim), rotationKernel{sphereKernelOf(dim)}
	b.Motion, b.Bend, b.UnrolledTo, b.Antipodal = kernel, kernel, matrixCells, true
	b.Decay, b.MixingTime, b.FadeFrom, b.FadeTo = 4, 1.75, 0.05, 0.11
	return b
}

// A rotationKernel takes the steps of S³, and adds its heat kernels from q and −q.
type rotationKernel struct{ *sphereKernel }

// Unroll writes the matrix over √8. Its chord is the sine of the distance.
func (rotationKernel) Unroll(dst, x []float64) {
	writeMatrix(dst, x)
	for i := range dst {
		dst[i] *= math.Sqrt2 / 4
	}
}

func (k rotationKernel) Heat(gradient, x, mean []float64, time float64) (logDensity, laplacian float64) {
	// The far image is at least π·cos(r)/time nats below the near one, and is left out from so many.
	const negligibleNats = 40
	near := beside(x, mean)
	logDensity, laplacian = k.sphereKernel.Heat(gradient, x, near[:], time)
	if math.Pi*shortDot(x, near[:]) > negligibleNats*time {
		return logDensity, laplacian
	}
	var change [4]float64
	far := signed(-1, near[:])
	logFar, farLaplacian := k.sphereKernel.Heat(change[:], x, far[:], time)
	ratio := math.Exp(logFar - logDensity)
	share := ratio / (1 + ratio)
	for i := range change {
		change[i] -= gradient[i]
		gradient[i] += share * change[i]
	}
	laplacian += share*(farLaplacian-laplacian) + share*(1-share)*shortDot(change[:], change[:])
	return logDensity + math.Log1p(ratio), laplacian
}

// Place and Pull work at whichever of x and −x is nearer to the mean, so u is tangent at the mean as it is written.
func (k rotationKernel) Place(p *Polar, u, x, mean []float64) bool {
	near := beside(mean, x)
	return k.sphereKernel.Place(p, u, near[:], mean)
}

func (k rotationKernel) Pull(p *Polar, gradient, u, x, mean []float64) float64 {
	sign, near := side(mean, x), beside(mean, x)
	laplacian := k.sphereKernel.Pull(p, gradient, u, near[:], mean)
	for i := range gradient {
		gradient[i] *= sign
	}
	return laplacian
}

// LogVolume gives none to a vector past the half turns, where Place never puts a point.
func (k rotationKernel) LogVolume(u []float64) float64 {
	if floats.Norm(u, 2) > math.Pi/2 {
		return math.Inf(-1)
	}
	return k.sphereKernel.LogVolume(u)
}

const matrixCells = 9

// writeMatrix writes, row by row, the matrix of a unit quaternion. Each cell is a quadratic form in it.
func writeMatrix(dst, q []float64) {
	w, x, y, z := q[0], q[1], q[2], q[3]
	dst[0], dst[1], dst[2] = w*w+x*x-y*y-z*z, 2*(x*y-w*z), 2*(x*z+w*y)
	dst[3], dst[4], dst[5] = 2*(x*y+w*z), w*w-x*x+y*y-z*z, 2*(y*z-w*x)
	dst[6], dst[7], dst[8] = 2*(x*z-w*y), 2*(y*z+w*x), w*w-x*x-y*y+z*z
}

// RotationMatrix gives, row by row, the matrix of a point of so3. Its columns are the turned axes.
func RotationMatrix(x []float64) (matrix [matrixCells]float64) {
	unit := signed(1/floats.Norm(x, 2), x)
	writeMatrix(matrix[:], unit[:])
	return matrix
}

// MeanQuaternion is the unit mean of some quaternions, each with the sign that is nearer to that mean.
func MeanQuaternion(all cloud.Cloud) []float64 {
	const passes = 3
	mean := all.At(0)
	for range passes {
		sum := make([]float64, all.Dim)
		for _, q := range all.Rows() {
			floats.AddScaled(sum, side(mean, q), q)
		}
		mean = floats.ScaleTo(sum, 1/floats.Norm(sum, 2), sum)
	}
	return mean
}

// Seamless writes each point's rotations as matrices, in which near rotations have near coordinates.
// The points of a space without rotations are returned as they are.
func (s Space) Seamless(points cloud.Cloud) cloud.Cloud {
	if !s.HasRotations() {
		return points
	}
	var seamless cloud.Cloud
	for i := range points.Len() {
		for _, p := range s.parts {
			own := p.Of(points.At(i))
			if p.Antipodal() {
				matrix := RotationMatrix(own)
				own = matrix[:]
			}
			seamless.Coords = append(seamless.Coords, own...)
		}
	}
	seamless.Dim = len(seamless.Coords) / max(points.Len(), 1)
	return seamless
}

// HasRotations reports whether a factor is so3.
func (s Space) HasRotations() bool { return slices.ContainsFunc(s.parts, Part.Antipodal) }
