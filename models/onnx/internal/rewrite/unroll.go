package rewrite

import (
	"slices"
	"strconv"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/diffusion"
)

// Unroll rewrites a denoiser, with the inputs x [batch, dim] and sigma [batch, 1] and one output, into
// the whole plan. Its inputs are then x, and the standard normal z of each update that adds noise.
// It returns their names, or nil if it has left the file alone.
func Unroll(file *protos.ModelProto, x, sigma string, dim int, plan diffusion.Plan) (inputs []string) {
	b, particles := builder{}, input(x, dim)
	inputs = []string{x}
	// With its level a constant, what the network computes from the level alone is computed at load.
	column := b.node("Slice", nil, particles, b.list(0), b.list(1), b.list(1), b.list(1))
	columnShape := b.node("Shape", nil, column)
	times := func(v *value, factor float64) *value { return b.node("Mul", nil, v, b.scalar(factor)) }
	var answers []*value
	for i, update := range plan {
		level := b.node("Expand", nil, b.reshape(b.scalar(update.Sigma), []int64{1, 1}), columnShape)
		outputs := b.read(file, map[string]*value{x: particles, sigma: level}, b.apply)
		if len(outputs) != 1 {
			return nil
		}
		answers = append(answers, outputs[0])
		particles = times(particles, update.Keep)
		for age, weight := range update.Weights {
			particles = b.node("Add", nil, particles, times(answers[i-age], weight))
		}
		if update.Noise > 0 {
			z := "z" + strconv.Itoa(i)
			inputs = append(inputs, z)
			particles = b.node("Add", nil, particles, times(input(z, dim), update.Noise))
		}
	}
	graph := file.Graph
	if write(graph, []*value{particles}) == 0 {
		return nil
	}
	declared := graph.Input[slices.IndexFunc(graph.Input, func(port *protos.ValueInfoProto) bool { return port.Name == x })]
	graph.Input = nil
	for _, name := range inputs {
		port := proto.CloneOf(declared)
		port.Name = name
		graph.Input = append(graph.Input, port)
	}
	return inputs
}
