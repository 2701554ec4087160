package tube

// Quality says how near some samples are to the data.
type Quality struct {
	// SlicedW1 is the sliced Wasserstein distance to the data.
	SlicedW1 float64 `json:"sliced_w1"`
	// OffShape is the mean distance from the shape, or from the nearest point where there is no shape.
	OffShape float64 `json:"off_shape"`
}
