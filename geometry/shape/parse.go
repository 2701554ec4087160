package shape

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Specs lists the shapes that Parse knows, each with its default values.
const Specs = "circle:r=1, sphere:n=2,r=1, ellipse:a=2,b=1, torus:R=3,r=1, arcs:a=1,b=2 and points:r=1"

// MaxLength is the largest length in a spec.
const MaxLength = 1e12

const (
	minLength  = 1e-12
	maxSpecLen = 200
)

type parameter struct {
	names    []string // the usual one first
	fallback float64
	check    func(float64) error
}

type recipe struct {
	parameters []parameter
	build      func(values []float64) Form
}

func length(fallback float64, names ...string) parameter {
	return parameter{names, fallback, func(value float64) error {
		if !(value >= minLength && value <= MaxLength) {
			return fmt.Errorf("must be a length from %g to %g", minLength, MaxLength)
		}
		return nil
	}}
}

func checkSphereDim(value float64) error {
	if value != math.Trunc(value) || value < 0 || value >= MaxDim {
		return fmt.Errorf("is the sphere's own dimension, a whole number from 0 to %d", MaxDim-1)
	}
	return nil
}

var (
	radius  = length(1, "r", "R", "radius")
	recipes = map[string]recipe{
		"points": {[]parameter{radius}, func(v []float64) Form { return Sphere{0, v[0]} }},
		"circle": {[]parameter{radius}, func(v []float64) Form { return Sphere{1, v[0]} }},
		"sphere": {
			[]parameter{{[]string{"n", "dim"}, 2, checkSphereDim}, radius},
			func(v []float64) Form { return Sphere{int(v[0]), v[1]} },
		},
		// The paper calls both the semi-axes and the arcs' radii R and r.
		"ellipse": {[]parameter{length(2, "a", "R"), length(1, "b", "r")}, func(v []float64) Form { return Ellipse{v[0], v[1]} }},
		"arcs":    {[]parameter{length(1, "a", "R"), length(2, "b", "r")}, func(v []float64) Form { return Arcs{v[0], v[1]} }},
		"torus":   {[]parameter{length(3, "R"), length(1, "r")}, func(v []float64) Form { return Torus{v[0], v[1]} }},
	}
)

// Parse reads a spec such as "torus:R=3,r=1"; see Specs. Values left out take their defaults.
// The shape lies in the fewest coordinates that hold it; Known.In gives it more.
func Parse(spec string) (Known, error) {
	if len(spec) > maxSpecLen {
		return Known{}, fmt.Errorf("a shape's spec has at most %d characters, as in torus:R=3,r=1", maxSpecLen)
	}
	name, settings, _ := strings.Cut(spec, ":")
	recipe, found := recipes[strings.ToLower(strings.TrimSpace(name))]
	if !found {
		return Known{}, fmt.Errorf("unknown shape %q; the shapes are %s", name, Specs)
	}
	values, err := recipe.read(settings)
	if err != nil {
		return Known{}, fmt.Errorf("shape %q: %w", spec, err)
	}
	form := recipe.build(values)
	if torus, isTorus := form.(Torus); isTorus && torus.Major <= torus.Minor {
		return Known{}, fmt.Errorf("%s touches itself; make R larger than r", torus)
	}
	return Known{Form: form}, nil
}

// ParseIn is Parse for a shape in R^dim.
func ParseIn(spec string, dim int) (Known, error) {
	known, err := Parse(spec)
	if err != nil {
		return Known{}, err
	}
	return known.In(dim)
}

// read gives each parameter's value from a list such as "R=3,r=1".
func (r recipe) read(settings string) ([]float64, error) {
	values := make([]float64, len(r.parameters))
	given := make([]bool, len(r.parameters))
	var usual []string
	for i, p := range r.parameters {
		values[i] = p.fallback
		usual = append(usual, fmt.Sprintf("%s=%g", p.names[0], p.fallback))
	}
	for setting := range strings.SplitSeq(settings, ",") {
		if strings.TrimSpace(setting) == "" {
			continue
		}
		key, text, _ := strings.Cut(setting, "=")
		key = strings.TrimSpace(key)
		i := slices.IndexFunc(r.parameters, func(p parameter) bool { return slices.Contains(p.names, key) })
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of its settings; write them as in %s", setting, strings.Join(usual, ","))
		}
		if given[i] {
			return nil, fmt.Errorf("%s is set twice; keep one", r.parameters[i].names[0])
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, fmt.Errorf("%s needs a number, as in %s", key, usual[i])
		}
		if err := r.parameters[i].check(value); err != nil {
			return nil, fmt.Errorf("%s %w", key, err)
		}
		values[i], given[i] = value, true
	}
	return values, nil
}
