package rewrite

import "slices"

// stackSums is apply, except that the terms of a sum under a ReduceSum are computed together, along
// a new first axis, if they differ only in their constants. A divergence has a term for each coordinate.
func (b builder) stackSums(op string, attributes attributes, inputs ...*value) *value {
	v := b.apply(op, attributes, inputs...)
	if v == nil || v.op != "ReduceSum" || v.fixed {
		return v
	}
	var terms []*value
	rest := v.inputs[0]
	for ; rest.op == "Add" && len(rest.inputs) == 2; rest = rest.inputs[0] {
		terms = append(terms, rest.inputs[1])
	}
	terms = append(terms, rest)
	slices.Reverse(terms)
	if allSame(terms) {
		return v
	}
	stack := stacker{b, map[*value]stacked{}}.stack(terms)
	sum := b.node("ReduceSum", attribute("keepdims", 0), stack, b.list(0))
	if sum == nil {
		return v
	}
	return b.node("ReduceSum", v.attributes, sum, v.inputs[1])
}

// A stacker keeps each stack under its first layer.
type stacker struct {
	builder
	made map[*value]stacked
}

type stacked struct {
	layers []*value
	stack  *value
}

func allSame(layers []*value) bool {
	return !slices.ContainsFunc(layers, func(v *value) bool { return v != layers[0] })
}

// stack returns the value of shape [len(layers), ...] that holds the layers, or nil if they are not alike.
func (s stacker) stack(layers []*value) *value {
	made, found := s.made[layers[0]]
	if !found {
		made = stacked{layers, s.compute(layers)}
		s.made[layers[0]] = made
	}
	if !slices.Equal(made.layers, layers) {
		return nil
	}
	return made.stack
}

func (s stacker) compute(layers []*value) *value {
	first, depth := layers[0], []int64{int64(len(layers))}
	if slices.ContainsFunc(layers, func(v *value) bool { return !first.resembles(v) }) {
		return nil
	}
	if first.fixed {
		var parts []*value
		for _, layer := range layers {
			parts = append(parts, s.reshape(layer, padded(first.shape, len(first.shape)+1)))
		}
		return s.node("Concat", attribute("axis", 0), parts...)
	}
	inputs := slices.Clone(first.inputs)
	for i, input := range first.inputs {
		var column []*value
		for _, layer := range layers {
			column = append(column, layer.inputs[i])
		}
		switch {
		case allSame(column):
		case slices.Contains(elementwise, first.op):
			inputs[i] = s.reshape(s.stack(column), slices.Concat(depth, padded(input.shape, len(first.shape))))
		case i == 0:
			inputs[i] = s.stack(column)
		default:
			return nil
		}
	}
	switch {
	case first.op == "Reshape":
		return s.reshape(inputs[0], slices.Concat(depth, first.shape))
	case first.op == "Slice":
		inputs[3] = s.nextAxes(inputs[3])
	case slices.Contains(reductions, first.op):
		inputs[1] = s.nextAxes(inputs[1])
	case first.op != "MatMul" && !slices.Contains(elementwise, first.op):
		return nil
	}
	return s.node(first.op, first.attributes, inputs...)
}

func (v *value) resembles(other *value) bool {
	if !slices.Equal(v.shape, other.shape) || v.fixed != other.fixed {
		return false
	}
	return v.fixed ||
		v.op == other.op && len(v.inputs) == len(other.inputs) && v.attributes.String() == other.attributes.String()
}

func (s stacker) nextAxes(axes *value) *value {
	next := slices.Clone(axes.sizes)
	for i := range next {
		next[i]++
	}
	return s.list(next...)
}
