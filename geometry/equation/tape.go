package equation

import (
	"math"
	"slices"
)

type operation uint8

const (
	constant operation = iota
	variable
	add
	multiply
	// The operations from power on take one operand, and have an entry in rules.
	power // to the constant exponent in the node's value
	exp
	log
	sin
	cos
	tan
	asin
	atan
	sinh
	cosh
	tanh
	cbrt
	abs
	sign
	kink // the derivative of sign
)

// ref is the position of a node on the tape.
type ref int32

type node struct {
	op    operation
	a, b  ref // the operands; for a variable, a is its axis
	value float64
}

// tape lists operations so that operands come before their uses. Equal subexpressions share a node, which
// keeps symbolic derivatives within a constant factor of the expression's size.
type tape struct {
	nodes []node
	known map[node]ref
}

// Every tape starts with these constants.
const (
	zero ref = iota
	one
)

func newTape() *tape {
	return tapeOf([]node{zero: {op: constant}, one: {op: constant, value: 1}})
}

// tapeOf starts a tape with a copy of another's first nodes.
func tapeOf(nodes []node) *tape {
	t := &tape{nodes: slices.Clone(nodes), known: map[node]ref{}}
	for i, n := range nodes {
		t.known[n] = ref(i)
	}
	return t
}

func (t *tape) push(n node) ref {
	r, ok := t.known[n]
	if !ok {
		r = ref(len(t.nodes))
		t.nodes, t.known[n] = append(t.nodes, n), r
	}
	return r
}

func (t *tape) constant(value float64) ref { return t.push(node{op: constant, value: value}) }

func (t *tape) isConstant(r ref) bool { return t.nodes[r].op == constant }

func (t *tape) add(a, b ref) ref {
	switch {
	case a == zero:
		return b
	case b == zero:
		return a
	case t.isConstant(a) && t.isConstant(b):
		return t.constant(t.nodes[a].value + t.nodes[b].value)
	}
	return t.push(node{op: add, a: min(a, b), b: max(a, b)})
}

func (t *tape) multiply(a, b ref) ref {
	switch {
	case a == zero || b == zero:
		return zero
	case a == one:
		return b
	case b == one:
		return a
	case a == b:
		// As a square, its range over a cell is known not to be negative.
		return t.power(a, 2)
	case t.isConstant(a) && t.isConstant(b):
		return t.constant(t.nodes[a].value * t.nodes[b].value)
	}
	return t.push(node{op: multiply, a: min(a, b), b: max(a, b)})
}

func (t *tape) scale(factor float64, a ref) ref { return t.multiply(t.constant(factor), a) }

func (t *tape) subtract(a, b ref) ref { return t.add(a, t.scale(-1, b)) }

func (t *tape) divide(a, b ref) ref {
	if t.isConstant(a) && t.isConstant(b) {
		return t.constant(t.nodes[a].value / t.nodes[b].value)
	}
	return t.multiply(a, t.power(b, -1))
}

func (t *tape) power(a ref, exponent float64) ref {
	switch {
	case exponent == 0:
		return one
	case exponent == 1:
		return a
	case t.isConstant(a):
		return t.constant(math.Pow(t.nodes[a].value, exponent))
	}
	return t.push(node{op: power, a: a, value: exponent})
}

// raise is a to the power b, where b need not be constant.
func (t *tape) raise(a, b ref) ref {
	if t.isConstant(b) {
		return t.power(a, t.nodes[b].value)
	}
	return t.call(exp, t.multiply(b, t.call(log, a)))
}

func (t *tape) call(op operation, a ref) ref {
	if t.isConstant(a) {
		return t.constant(rules[op].at(t.nodes[a].value))
	}
	return t.push(node{op: op, a: a})
}

// differentiate extends the tape with the derivatives of its first count nodes along an axis, and returns them.
func (t *tape) differentiate(count, axis int) []ref {
	derivatives := make([]ref, count)
	for i, n := range t.nodes[:count] {
		switch {
		case n.op == constant:
		case n.op == variable:
			if int(n.a) == axis {
				derivatives[i] = one
			}
		case n.op == add:
			derivatives[i] = t.add(derivatives[n.a], derivatives[n.b])
		case n.op == multiply:
			derivatives[i] = t.add(t.multiply(derivatives[n.a], n.b), t.multiply(n.a, derivatives[n.b]))
		case derivatives[n.a] != zero:
			derivatives[i] = t.multiply(t.outerDerivative(ref(i)), derivatives[n.a])
		}
	}
	return derivatives
}

// outerDerivative is f′(u) for the node f(u).
func (t *tape) outerDerivative(f ref) ref {
	n := t.nodes[f]
	u := n.a
	switch n.op {
	case power:
		return t.scale(n.value, t.power(u, n.value-1))
	case exp:
		return f
	case log:
		return t.power(u, -1)
	case sin:
		return t.call(cos, u)
	case cos:
		return t.scale(-1, t.call(sin, u))
	case tan:
		return t.add(one, t.power(f, 2))
	case asin:
		return t.power(t.subtract(one, t.power(u, 2)), -0.5)
	case atan:
		return t.power(t.add(one, t.power(u, 2)), -1)
	case sinh:
		return t.call(cosh, u)
	case cosh:
		return t.call(sinh, u)
	case tanh:
		return t.power(t.call(cosh, u), -2)
	case cbrt:
		return t.scale(1.0/3, t.power(f, -2))
	case abs:
		return t.call(sign, u)
	case sign:
		return t.call(kink, u)
	}
	return zero
}
