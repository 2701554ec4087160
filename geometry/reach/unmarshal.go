//go:build !js

// The site reads no results back, and is spared the download of encoding/json.

package reach

import (
	"encoding/json"
	"math"
)

// UnmarshalJSON implements json.Unmarshaler.
func (i *Interval) UnmarshalJSON(data []byte) error {
	ends := [2]float64{0, math.Inf(1)}
	err := json.Unmarshal(data, &ends)
	i.Low, i.High = ends[0], ends[1]
	return err
}
