// Package equation parses equations such as "x^2/4 + y^2 = 1" into a function with exact first and second
// derivatives, and bounds on all three over any cell, for package implicit to measure.
//
// The variables are x, y, z, w or x1, x2, …; the last one used sets the dimension, which is at least 2.
// The operators are + - * / and ^ (or **), and a factor may follow another with no sign, as in 2x. The constants
// are pi and e. The functions are sqrt, cbrt, exp, log (or ln), log2, log10, sin, cos, tan, asin, acos, atan, sinh,
// cosh, tanh, asinh, acosh, atanh, abs, and min, max, pow and hypot of two arguments. Letter case does not matter.
package equation

import (
	"errors"
	"fmt"

	"github.com/tubular/tubular/geometry/implicit"
)

// Limits on what Parse accepts.
const (
	MaxCharacters = 20000 // in all equations together
	MaxVariables  = 200
	mostNesting   = 200
	mostNodes     = 1 << 19 // with the derivatives
	mostEntries   = 1 << 20 // of the Hessians
)

var errTooLarge = errors.New("the equations' derivatives are too large to work with; use fewer variables or shorter equations")

// System is a list of equations F(x) = 0. It is an implicit.Bounded, safe for concurrent use.
type System struct {
	variables int
	// numbered says that the variables are written x1, x2 and so on.
	numbered bool
	nodes    []node
	// outputs[k] lists the nodes of the k-th derivatives, which all lie among the first ends[k].
	outputs [3][]ref
	ends    [3]int
}

// Parse reads equations, each an expression that is to equal 0 or two expressions joined by "=".
// An error in one of them is a *SyntaxError.
func Parse(equations ...string) (*System, error) {
	length := 0
	for _, text := range equations {
		length += len(text)
	}
	if len(equations) == 0 || length > MaxCharacters {
		return nil, fmt.Errorf("give at least one equation, and at most %d characters in all", MaxCharacters)
	}
	p, s := &parser{tape: newTape()}, &System{}
	for _, text := range equations {
		value, err := p.equation(text)
		if err != nil {
			return nil, err
		}
		s.outputs[0] = append(s.outputs[0], value)
	}
	s.variables, s.numbered = max(p.variables, 2), p.numbered
	if len(equations) >= s.variables {
		return nil, fmt.Errorf("%d equations in %d variables leave no curve or surface; give fewer equations than variables",
			len(equations), s.variables)
	}
	if err := s.differentiate(p.tape); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *System) differentiate(t *tape) error {
	if len(s.outputs[0])*s.variables*s.variables > mostEntries {
		return errTooLarge
	}
	s.ends[0] = len(t.nodes)
	for order := 1; order <= 2; order++ {
		s.outputs[order] = make([]ref, len(s.outputs[order-1])*s.variables)
		for axis := range s.variables {
			derivatives := t.differentiate(s.ends[order-1], axis)
			if len(t.nodes) > mostNodes {
				return errTooLarge
			}
			for i, output := range s.outputs[order-1] {
				s.outputs[order][i*s.variables+axis] = derivatives[output]
			}
		}
		s.ends[order] = len(t.nodes)
	}
	s.nodes = t.nodes
	return nil
}

// Size returns the numbers of equations and of variables.
func (s *System) Size() (equations, variables int) { return len(s.outputs[0]), s.variables }

// Cost is the number of operations that give F and its derivatives.
func (s *System) Cost() int { return len(s.nodes) + len(s.outputs[2]) }

// Evaluate sets the jet to F and its derivatives at x, with NaN where they are not defined.
func (s *System) Evaluate(x []float64, jet *implicit.Jet, second bool) {
	order := 1
	if second {
		order = 2
	}
	values := jet.Scratch(s.ends[order])
	for i, n := range s.nodes[:len(values)] {
		switch n.op {
		case constant:
			values[i] = n.value
		case variable:
			values[i] = x[n.a]
		case add:
			values[i] = values[n.a] + values[n.b]
		case multiply:
			values[i] = values[n.a] * values[n.b]
		case power:
			values[i] = powerAt(values[n.a], n.value)
		default:
			values[i] = rules[n.op].at(values[n.a])
		}
	}
	for k, dst := range [][]float64{jet.Value, jet.Jacobian, jet.Hessians}[:order+1] {
		for i, output := range s.outputs[k] {
			dst[i] = values[output]
		}
	}
}

// Bound sets the bounds of F's derivatives up to the given order, from 0 to 2, over a cell.
func (s *System) Bound(cell []implicit.Range, bounds *implicit.Bounds, order int) {
	values := bounds.Scratch(s.ends[order])
	for i, n := range s.nodes[:len(values)] {
		switch n.op {
		case constant:
			values[i] = between(n.value, n.value)
		case variable:
			values[i] = cell[n.a]
		case add:
			values[i] = addOver(values[n.a], values[n.b])
		case multiply:
			values[i] = multiplyOver(values[n.a], values[n.b])
		case power:
			values[i] = powerOver(values[n.a], n.value)
		default:
			values[i] = rules[n.op].over(values[n.a])
		}
	}
	for k, dst := range [][]span{bounds.Value, bounds.Jacobian, bounds.Hessians}[:order+1] {
		for i, output := range s.outputs[k] {
			dst[i] = values[output]
		}
	}
}
