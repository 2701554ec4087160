package equation

import (
	"math"
	"strconv"
	"strings"
)

var constants = map[string]float64{"pi": math.Pi, "π": math.Pi, "e": math.E}

// function writes a call onto the tape, in terms of the tape's own operations.
type function struct {
	arguments int
	build     func(t *tape, u []ref) ref
}

func primitive(op operation) function {
	return function{1, func(t *tape, u []ref) ref { return t.call(op, u[0]) }}
}

func logarithm(base float64) function {
	return function{1, func(t *tape, u []ref) ref { return t.scale(1/math.Log(base), t.call(log, u[0])) }}
}

// extreme is (a + b ± |a − b|)/2.
func extreme(side float64) function {
	return function{2, func(t *tape, u []ref) ref {
		return t.scale(0.5, t.add(t.add(u[0], u[1]), t.scale(side, t.call(abs, t.subtract(u[0], u[1])))))
	}}
}

// areaFunction is log(u + √(u² + shift)).
func areaFunction(shift float64) function {
	return function{1, func(t *tape, u []ref) ref {
		return t.call(log, t.add(u[0], t.power(t.add(t.power(u[0], 2), t.constant(shift)), 0.5)))
	}}
}

var functions = map[string]function{
	"exp": primitive(exp), "log": primitive(log), "ln": primitive(log), "log2": logarithm(2), "log10": logarithm(10),
	"sin": primitive(sin), "cos": primitive(cos), "tan": primitive(tan), "asin": primitive(asin), "atan": primitive(atan),
	"sinh": primitive(sinh), "cosh": primitive(cosh), "tanh": primitive(tanh), "asinh": areaFunction(1), "acosh": areaFunction(-1),
	"cbrt": primitive(cbrt), "abs": primitive(abs), "min": extreme(-1), "max": extreme(1),
	"sqrt": {1, func(t *tape, u []ref) ref { return t.power(u[0], 0.5) }},
	"acos": {1, func(t *tape, u []ref) ref { return t.subtract(t.constant(math.Pi/2), t.call(asin, u[0])) }},
	"atanh": {1, func(t *tape, u []ref) ref {
		return t.scale(0.5, t.subtract(t.call(log, t.add(one, u[0])), t.call(log, t.subtract(one, u[0]))))
	}},
	"pow":   {2, func(t *tape, u []ref) ref { return t.raise(u[0], u[1]) }},
	"hypot": {2, func(t *tape, u []ref) ref { return t.power(t.add(t.power(u[0], 2), t.power(u[1], 2)), 0.5) }},
}

// variableNumber counts x, y, z, w or x1, x2, … from 1, and says which kind of name it was given.
func variableNumber(name string) (number int, numbered, ok bool) {
	if len(name) == 1 {
		number = strings.Index("xyzw", name) + 1
		return number, false, number > 0
	}
	digits, isX := strings.CutPrefix(name, "x")
	number, err := strconv.Atoi(strings.TrimPrefix(digits, "_"))
	return number, true, isX && err == nil
}

// Variables names the coordinates as the equations do.
func (s *System) Variables() []string {
	if !s.numbered {
		return strings.Split("xyzw"[:s.variables], "")
	}
	names := make([]string, s.variables)
	for j := range names {
		names[j] = "x" + strconv.Itoa(j+1)
	}
	return names
}
