package embedding

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// curvatureDigits are kept of a fitted curvature. The points are put on the space that the rounded one gives.
const curvatureDigits = 6

// A signature is the space that was asked for. The zero value leaves it open.
type signature struct {
	asked []space.Factor
	// written says which curvatures were written out, and so stay.
	written []bool
}

func parseSignature(text string) (signature, error) {
	parsed, err := space.Parse(text)
	if err != nil {
		return signature{}, err
	}
	var s signature
	for k, part := range parsed.Parts() {
		if !part.Linear() && !part.Periodic() && !part.Stereographic() && !part.Spherical() && part.Kind != space.Hyperboloid {
			return signature{}, fmt.Errorf("cannot embed in %s; use spheres, tori, and flat or hyperbolic spaces", part.Factor)
		}
		s.asked, s.written = append(s.asked, part.Factor), append(s.written, strings.Contains(strings.Split(text, ",")[k], ":"))
	}
	return s, nil
}

// factors is the signature in a unit of length. A torus is one circle for each of its angles.
func (s signature) factors(unit float64) (factors []factor) {
	for k, f := range s.asked {
		switch {
		case f.Periodic():
			for range f.Dim {
				factors = append(factors, factor{1, unit * unit, fixed})
			}
		case s.written[k] || f.Linear():
			factors = append(factors, factor{f.Dim, f.Curvature * unit * unit, fixed})
		case f.AnySign():
			factors = append(factors, factor{f.Dim, 1, anySign})
		default:
			factors = append(factors, factor{f.Dim, f.Curvature, sameSign})
		}
	}
	return factors
}

// spaceOf is the space of a layout, in the data's own units.
func (s signature) spaceOf(l *layout, unit float64) (space.Space, error) {
	var factors []space.Factor
	if s.asked == nil {
		for _, f := range l.factors {
			kind := space.Euclidean
			if f.curvature > 0 {
				kind = space.Sphere
			} else if f.curvature < 0 {
				kind = space.Hyperboloid
			}
			factors = append(factors, space.Factor{Kind: kind, Dim: f.dim, Curvature: rounded(f.curvature / unit / unit)})
		}
	}
	fitted := l.factors
	for _, f := range s.asked {
		if fitted[0].freedom != fixed {
			f.Curvature = rounded(fitted[0].curvature / unit / unit)
		}
		factors = append(factors, f)
		for dim := 0; dim < f.Dim; fitted = fitted[1:] {
			dim += fitted[0].dim
		}
	}
	found, err := space.New(factors...)
	if err != nil {
		return found, errors.Join(errOutOfRange(unit), err)
	}
	return found, nil
}

func errOutOfRange(unit float64) error {
	return fmt.Errorf("distances of about %.1g call for a curvature that no space takes; write them in a unit that brings them nearer to 1", unit)
}

func rounded(curvature float64) float64 {
	short, err := strconv.ParseFloat(strconv.FormatFloat(curvature, 'e', curvatureDigits-1, 64), 64)
	if err != nil {
		return math.NaN()
	}
	return short
}

// pointsOn gives the layout's nodes as points of its space. Point i is node rows[i].
func (l *layout) pointsOn(s space.Space, unit float64, rows []int) cloud.Cloud {
	points, tangent := cloud.New(len(rows), s.Width()), make([]float64, 0, s.Dim())
	for i, node := range rows {
		tangent = tangent[:0]
		for _, block := range l.blocks {
			for _, value := range block.At(node) {
				tangent = append(tangent, value*unit)
			}
		}
		s.ExpOrigin(points.At(i), tangent)
	}
	return points
}
