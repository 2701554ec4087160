package space

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is a factor's letter in a signature.
type Kind string

// The kinds of factor, with the coordinates of a point in n dimensions at curvature K.
const (
	Euclidean       Kind = "e"  // n coordinates
	Torus           Kind = "t"  // n angles in [−π, π]
	Sphere          Kind = "s"  // n+1 coordinates with ‖x‖² = 1/K
	Hyperboloid     Kind = "h"  // n+1 coordinates with −x₀² + x₁² + … = 1/K and x₀ > 0
	PoincareBall    Kind = "p"  // n stereographic coordinates, K < 0
	ProjectedSphere Kind = "d"  // n stereographic coordinates, K > 0
	SignFree        Kind = "u"  // n stereographic coordinates, any K
	Rotations       Kind = "so" // n = 3 only: a quaternion (w, x, y, z) with ‖x‖² = 1/K, of either sign
)

// A definition is one kind of factor. Each is registered by its own file.
type definition struct {
	name string
	// usualCurvature is the default. Unless it is 0, every curvature has its sign. A flat kind has no other.
	usualCurvature float64
	// The last four are as Factor's Embedded, Stereographic, Periodic and Antipodal say.
	flat, embedded, conformal, periodic, antipodal bool
	geometry                                       func(curvature) geometry
	// standard is the kind of the Standard space, if the factor is compact. Its geometry must then be too.
	standard Kind

	// The rest is for standard kinds, at curvature 0 or 1. block gives the first Block, and the others repeat it.
	block     func(dim int) Block
	logVolume func(dim float64) float64
	uniform   func(dst []float64, random *rand.Rand)
}

var definitions = map[Kind]*definition{}

// defined is the factor's definition, or an empty one.
func (f Factor) defined() *definition { return cmp.Or(definitions[f.Kind], &undefined) }

var undefined definition

func letters() string { return fmt.Sprint("one of ", slices.Sorted(maps.Keys(definitions))) }

// MaxDim is the largest dimension of a space.
const MaxDim = 1024

// maxCurvature bounds |K|, and 1/|K| where a radius is a coordinate, well inside float64's range.
const maxCurvature = 1e24

// A Factor is one space of a product.
type Factor struct {
	Kind      Kind
	Dim       int
	Curvature float64
}

// Embedded reports whether a point has one coordinate more than the factor has dimensions.
func (f Factor) Embedded() bool { return f.defined().embedded }

// Stereographic reports whether the metric is 2/(1 + K‖x‖²) times the coordinates' own.
func (f Factor) Stereographic() bool { return f.defined().conformal }

// Periodic reports whether each coordinate is an angle.
func (f Factor) Periodic() bool { return f.defined().periodic }

// Antipodal reports whether a point is a rotation's quaternion, so that x and −x are the same.
func (f Factor) Antipodal() bool { return f.defined().antipodal }

// Spherical reports whether the points are the vectors of one length.
func (f Factor) Spherical() bool { return f.Embedded() && f.standard().Kind == Sphere }

// Linear reports whether the coordinates are lines with their own lengths.
func (f Factor) Linear() bool { return f.defined().flat && !f.Periodic() }

// AnySign reports whether the curvature may change its sign.
func (f Factor) AnySign() bool { return !f.defined().flat && f.defined().usualCurvature == 0 }

// Name is the kind's, in a word.
func (f Factor) Name() string { return f.defined().name }

// Compact reports whether the factor has a finite volume.
func (f Factor) Compact() bool { return f.Periodic() || f.Curvature > 0 }

// Angular reports whether a distance is an angle in radians: on a torus, a unit sphere and so3.
func (f Factor) Angular() bool { return f.Compact() && f.Curvature == f.defined().usualCurvature }

// Radius is 1/√|K|.
func (f Factor) Radius() float64 { return curvature(f.Curvature).radius() }

// turn is the length of a closed geodesic, where the curvature is positive.
func (f Factor) turn() float64 {
	if f.Antipodal() {
		return math.Pi * f.Radius()
	}
	return 2 * math.Pi * f.Radius()
}

// Width is the number of coordinates of a point.
func (f Factor) Width() int {
	if f.Embedded() {
		return f.Dim + 1
	}
	return f.Dim
}

// String is the factor as Parse reads it.
func (f Factor) String() string {
	if f.Curvature == f.defined().usualCurvature {
		return fmt.Sprintf("%s%d", f.Kind, f.Dim)
	}
	return fmt.Sprintf("%s%d:%g", f.Kind, f.Dim, f.Curvature)
}

// originStretch is the length of a unit coordinate vector at the origin.
func (f Factor) originStretch() float64 {
	if f.Stereographic() {
		return 2
	}
	return 1
}

func (f Factor) model() (geometry, error) {
	usual, size := f.defined().usualCurvature, math.Abs(f.Curvature)
	switch {
	case definitions[f.Kind] == nil:
		return nil, errors.New("the letter must be " + letters())
	case f.Dim < 1 || f.Dim > MaxDim:
		return nil, fmt.Errorf("the dimension must be from 1 to %d", MaxDim)
	case f.Antipodal() && f.Dim != 3:
		return nil, errors.New("rotations are those of three dimensions, so3; for those of a plane use t1")
	case usual > 0 && f.Curvature <= 0:
		return nil, errors.New("a sphere's curvature is positive; u takes any sign")
	case usual < 0 && f.Curvature >= 0:
		return nil, errors.New("a hyperbolic space's curvature is negative; u takes any sign")
	case !(size <= maxCurvature) || size != 0 && size < 1/maxCurvature:
		return nil, fmt.Errorf("the curvature's size must be from %g to %g", 1/maxCurvature, maxCurvature)
	case f.defined().flat && f.Curvature != 0:
		return nil, errors.New("this space is flat; leave the curvature out")
	}
	return f.defined().geometry(curvature(f.Curvature)), nil
}

// New returns the product of the factors.
func New(factors ...Factor) (Space, error) {
	var s Space
	for _, f := range factors {
		model, err := f.model()
		if err != nil {
			return Space{}, fmt.Errorf("factor %s: %w", f, err)
		}
		s.parts = append(s.parts, Part{Factor: f, From: s.Width(), To: s.Width() + f.Width(), geometry: model})
		if s.Dim() > MaxDim {
			return Space{}, fmt.Errorf("a space has at most %d dimensions", MaxDim)
		}
	}
	if len(factors) == 0 {
		return Space{}, errors.New("a space needs a factor, such as s2")
	}
	return s, nil
}

var factorPattern = regexp.MustCompile(`^([a-z]{1,8})(\d{1,9})(?::(.+))?$`)

// Parse reads a signature such as "s2" or "e2,h2:-0.25,s2": for each factor a letter, a dimension
// and an optional curvature, which is otherwise 1 for s and d, −1 for h and p, ¼ for so, and 0 for the rest.
func Parse(signature string) (Space, error) {
	var factors []Factor
	for text := range strings.SplitSeq(strings.ToLower(signature), ",") {
		match := factorPattern.FindStringSubmatch(strings.TrimSpace(text))
		if match == nil {
			return Space{}, fmt.Errorf("cannot read the factor %.40q; write a letter (%s), a dimension and, if you like, a curvature, as in e2,h2:-0.25,s2", text, letters())
		}
		f := Factor{Kind: Kind(match[1])}
		f.Dim, _ = strconv.Atoi(match[2]) // the pattern admits only what fits
		f.Curvature = f.defined().usualCurvature
		if match[3] != "" {
			var err error
			if f.Curvature, err = strconv.ParseFloat(strings.TrimSpace(match[3]), 64); err != nil {
				return Space{}, fmt.Errorf("cannot read the curvature in %.40q; write a number, as in h2:-0.25", text)
			}
		}
		factors = append(factors, f)
	}
	return New(factors...)
}

// Implied is the space of a signature or, without one, that which so many columns of such angles imply.
func Implied(signature string, angles Angles, columns int) (Space, error) {
	implied := fmt.Sprintf("%s%d", Torus, columns)
	if angles == LatLon {
		implied = "s2"
	}
	return Parse(cmp.Or(signature, implied))
}

// String is the signature, as Parse reads it.
func (s Space) String() string {
	names := make([]string, len(s.parts))
	for i, p := range s.parts {
		names[i] = p.String()
	}
	return strings.Join(names, ",")
}

// MarshalText writes the signature.
func (s Space) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a signature.
func (s *Space) UnmarshalText(text []byte) (err error) {
	*s, err = Parse(string(text))
	return err
}
