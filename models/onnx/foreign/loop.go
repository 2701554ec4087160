package foreign

import "github.com/gomlx/compute-onnx/support/protos"

// callOnAll is call for any number of rows. A network that takes a fixed number, or one timestep or class for
// all, is put in a loop. Each turn takes the next rows that can go together, and repeats the last to fill a fixed batch.
func (n *Network) callOnAll(b builder, rows rowInputs, layout Layout) string {
	fixed := n.sample.sizes[0]
	if layout.OneRow {
		fixed = 1
	}
	var shared []string
	if n.time.isShared() {
		shared = append(shared, rows.time)
	}
	if n.label != nil && n.label.isShared() {
		shared = append(shared, rows.label)
	}
	if fixed == 0 && shared == nil {
		return n.call(b, rows, layout)
	}
	// Rows are counted in float32, for which old opsets have more operations.
	total := b.rowCount(rows.time)
	turn := builder{&protos.GraphProto{Name: "turn"}, "turn/"}
	const answered, more, extended = "turn/answered", "turn/more", "turn/extended"
	first, end := turn.rowCount(answered), total
	for _, column := range shared {
		end = turn.op("Min", end, turn.endOfRun(column, first, total))
	}
	taken := turn.op("Range", first, end, turn.number(1))
	if fixed > 0 {
		whole := turn.op("Add", first, turn.number(float64(fixed)))
		end = turn.op("Min", end, whole)
		taken = turn.op("Min", turn.op("Range", first, whole, turn.number(1)), turn.op("Sub", end, turn.number(1)))
	}
	taken = turn.cast(taken, long)
	part := rowInputs{sample: turn.op("Gather", rows.sample, taken), time: turn.op("Gather", rows.time, taken)}
	if n.label != nil {
		part.label = turn.op("Gather", rows.label, taken)
	}
	count := turn.reshape(turn.cast(turn.op("Sub", end, first), long), 1)
	answers := turn.op("Slice", n.call(turn, part, layout), turn.list(0), count, turn.list(0))
	turn.name(turn.opWith("Concat", whole("axis", 0), answered, answers), extended)
	turn.name(turn.op("Less", end, total), more)
	turn.graph.Input = []*protos.ValueInfoProto{
		declare("turn/number", long), declare("turn/going", boolean), declare(answered, float, 0, layout.Dim()),
	}
	turn.graph.Output = []*protos.ValueInfoProto{declare(more, boolean), declare(extended, float, 0, layout.Dim())}
	body := &protos.AttributeProto{Name: "body", Type: protos.AttributeProto_GRAPH, G: turn.graph}
	return b.opWith("Loop", body, b.cast(total, long), b.op("Less", b.number(0), total), b.head(rows.sample, 0, 0))
}

// rowCount is a matrix's number of rows, as a float32 scalar.
func (b builder) rowCount(matrix string) string {
	return b.cast(b.reshape(b.head(b.op("Shape", matrix), 0, 1)), float)
}

// endOfRun is the first row after the given one whose entry in a column differs from it, or else the total.
func (b builder) endOfRun(column, first, total string) string {
	rest := b.op("Gather", column, b.cast(b.op("Range", first, total, b.number(1)), long))
	differs := b.cast(b.op("Not", b.op("Equal", rest, b.head(rest, 0, 1))), float)
	// ArgMax gives the first of equals.
	length := b.op("ArgMax", b.opWith("Concat", whole("axis", 0), differs, b.floats([]float64{1}, 1, 1)))
	return b.op("Add", first, b.cast(b.reshape(length), float))
}
