package foreign

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/models/onnx/internal/walk"
)

// ownPrefix goes before the names of the network's own values.
const ownPrefix = "network/"

// A Layout says how rows become the network's samples.
type Layout struct {
	// Shape is that of one sample, with no size left open.
	Shape []int
	// Planes, if above 1, is the number of channels that the network takes one after another, and that a row
	// has together for each pixel.
	Planes int
	// OneRow calls the network on a row at a time, for a file that fails on the batches that it says it takes.
	OneRow bool
}

// Dim counts the numbers of a row.
func (l Layout) Dim() int { return product(l.Shape) }

func product(sizes []int) int {
	count := 1
	for _, size := range sizes {
		count *= size
	}
	return count
}

// Wrap returns a self-contained ONNX file. It takes float32 arrays x [batch, Dim], sigma [batch, 1] and, if the network
// takes a class, label [batch, 1], and gives denoised [batch, Dim]. The batch may have any size, whatever the network's.
func (n *Network) Wrap(process Process, layout Layout) ([]byte, error) {
	dim := layout.Dim()
	if width := product(n.answer.sizes[min(1, len(n.answer.sizes)):]); len(n.answer.sizes) > 1 && width != 0 && width != dim && width != 2*dim {
		return nil, fmt.Errorf("it takes %d numbers for each sample and answers with %d; a diffusion network answers with "+
			"as many, or twice as many with a learned variance", dim, width)
	}
	b := builder{&protos.GraphProto{Name: "denoiser"}, "wrap/"}
	b.graph.Input = []*protos.ValueInfoProto{declare("x", float, 0, dim), declare("sigma", float, 0, 1)}
	b.graph.Output = []*protos.ValueInfoProto{declare("denoised", float, 0, dim)}
	divisor := b.divisor(process)
	rows := rowInputs{sample: b.op("Div", "x", divisor), time: b.timestep(process)}
	if n.time.dataType != float && n.time.dataType != double {
		rows.time = b.op("Round", rows.time)
	}
	if n.label != nil {
		b.graph.Input, rows.label = append(b.graph.Input, declare("label", float, 0, 1)), "label"
	}
	denoised := b.denoised(process.Prediction, rows.sample, n.callOnAll(b, rows, layout), divisor)
	if process.Clip > 0 {
		denoised = b.clip(denoised, -process.Clip, process.Clip)
	}
	b.name(denoised, "denoised")
	// From version 4 on, weights need not be inputs.
	const leastVersion = 4
	return proto.Marshal(&protos.ModelProto{
		IrVersion: max(n.file.IrVersion, leastVersion), ProducerName: "tubular",
		OpsetImport: n.file.OpsetImport, Functions: n.file.Functions, Graph: b.graph,
	})
}

// divisor is Process.Divisor.
func (b builder) divisor(process Process) string {
	if process.Prediction == Flow {
		return b.op("Add", b.number(1), "sigma")
	}
	return b.op("Sqrt", b.op("Add", b.number(1), b.op("Mul", "sigma", "sigma")))
}

// timestep is Process.Timestep, and linear in log σ between steps. It finds the step by bisection, so
// that its cost is nothing even beside a small network's.
func (b builder) timestep(process Process) string {
	if process.Prediction == Flow {
		return b.op("Mul", b.number(float64(process.TrainSteps)), b.op("Div", "sigma", b.op("Add", b.number(1), "sigma")))
	}
	logs, last := make([]float64, process.Steps.Steps()), float64(process.Steps.Steps()-1)
	for i, sigma := range process.Steps {
		logs[i] = math.Log(sigma)
	}
	table, level := b.floats(logs, len(logs)), b.op("Log", "sigma")
	at := func(step string) string { return b.op("Gather", table, b.cast(step, long)) }
	below := b.op("Mul", "sigma", b.number(0))
	for stride := math.Exp2(math.Floor(math.Log2(last))); stride >= 1; stride /= 2 {
		next := b.op("Min", b.op("Add", below, b.number(stride)), b.number(last-1))
		below = b.op("Where", b.op("Less", level, at(next)), below, next)
	}
	// Steps that float32 cannot tell apart must not divide by zero.
	const leastGap = 1e-12
	gap := b.op("Max", b.op("Sub", at(b.op("Add", below, b.number(1))), at(below)), b.number(leastGap))
	return b.op("Add", below, b.clip(b.op("Div", b.op("Sub", level, at(below)), gap), 0, 1))
}

// denoised is Process.Reading, for the network's answer at seen = x/divisor.
func (b builder) denoised(prediction Prediction, seen, answer, divisor string) string {
	noiseShare := b.op("Div", "sigma", divisor)
	switch prediction {
	case Noise:
		return b.op("Sub", "x", b.op("Mul", "sigma", answer))
	case Velocity:
		return b.op("Sub", b.op("Div", seen, divisor), b.op("Mul", noiseShare, answer))
	case Flow:
		return b.op("Sub", seen, b.op("Mul", noiseShare, answer))
	}
	return answer
}

// rowInputs name what the network is to be given, as float32 arrays of shape [rows, width].
type rowInputs struct{ sample, time, label string }

// call adds the network itself, on rows that it can take at once, and returns its answers as rows.
func (n *Network) call(b builder, rows rowInputs, layout Layout) string {
	dim, sample := layout.Dim(), rows.sample
	if layout.Planes > 1 {
		sample = b.transpose(b.reshape(sample, -1, dim/layout.Planes, layout.Planes), 0, 2, 1)
	}
	b.name(b.cast(b.reshape(sample, slices.Concat([]int{-1}, layout.Shape)...), n.sample.dataType), ownPrefix+n.sample.name)
	b.feed(n.time, rows.time)
	if n.label != nil {
		b.feed(*n.label, rows.label)
	}
	own := renamed(n.file.Graph)
	b.graph.Node = append(b.graph.Node, own.Node...)
	b.graph.Initializer = append(b.graph.Initializer, own.Initializer...)
	b.graph.SparseInitializer = own.SparseInitializer
	// A learned variance follows the prediction.
	answer := b.head(b.opWith("Flatten", whole("axis", 1), b.cast(ownPrefix+n.answer.name, float)), 1, dim)
	if layout.Planes > 1 {
		answer = b.transpose(b.reshape(answer, -1, layout.Planes, dim/layout.Planes), 0, 2, 1)
	}
	return b.reshape(answer, -1, dim)
}

// feed gives a port of numbers a column of them, or the first if it takes one for all.
func (b builder) feed(p port, column string) {
	sizes := slices.Repeat([]int{1}, len(p.sizes))
	if p.isShared() {
		column = b.head(column, 0, 1)
	} else {
		sizes[0] = -1
	}
	b.name(b.cast(b.reshape(column, sizes...), p.dataType), ownPrefix+p.name)
}

// renamed copies a graph, with ownPrefix before the name of every value. The copy shares the weights' bytes.
func renamed(graph *protos.GraphProto) *protos.GraphProto {
	light := &protos.GraphProto{Node: graph.Node, SparseInitializer: graph.SparseInitializer}
	light = proto.CloneOf(light)
	for _, array := range graph.Initializer {
		data := array.RawData
		array.RawData = nil
		copied := proto.CloneOf(array)
		array.RawData, copied.RawData = data, data
		light.Initializer = append(light.Initializer, copied)
	}
	rename := func(name *string) {
		if *name != "" {
			*name = ownPrefix + *name
		}
	}
	walk.All(light, func(array *protos.TensorProto) { rename(&array.Name) })
	walk.All(light, func(value *protos.ValueInfoProto) { rename(&value.Name) })
	walk.All(light, func(node *protos.NodeProto) {
		// An exporter's notes hold stack traces, with the paths of its user's machine.
		node.DocString, node.MetadataProps = "", nil
		for _, names := range [][]string{node.Input, node.Output} {
			for i := range names {
				rename(&names[i])
			}
		}
	})
	return light
}
