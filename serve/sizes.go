package serve

// Sizes bound what one request may send and ask for.
type Sizes struct {
	// FileBytes bounds an uploaded file, as sent and after decompression. Points and Columns bound
	// its cloud.
	FileBytes       int64
	Points, Columns int
	// Values bounds points × columns, both in an uploaded cloud and in a set of samples.
	Values int
	// Evaluations bounds samples × network calls.
	Evaluations int
}

func defaultSizes() Sizes {
	return Sizes{FileBytes: 100_000_000, Points: 1_000_000, Columns: 4096, Values: 10_000_000, Evaluations: 20_000_000}
}
