package onnx

import "sync/atomic"

// Stats count the work of all the process's sessions since it started.
type Stats struct {
	// Calls are the network calls asked for, and Batches the runs of ONNX Runtime that served them.
	Calls, Batches uint64
	// Rows were in those batches, not counting their padding.
	Rows uint64
}

var counted struct{ calls, batches, rows atomic.Uint64 }

// ReadStats returns the counts so far.
func ReadStats() Stats {
	return Stats{Calls: counted.calls.Load(), Batches: counted.batches.Load(), Rows: counted.rows.Load()}
}
