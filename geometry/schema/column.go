package schema

import (
	"math"
	"slices"
)

// A Type is what a column holds.
type Type string

// The types of column. In a row, every cell is a number and a gap is NaN.
const (
	// Number is any quantity. A Column's bounds, step and spike say more.
	Number Type = "number"
	// Time is a date or a moment, as seconds from the start of 1970 in UTC.
	Time Type = "time"
	// Label is one of a Column's Labels, as its index.
	Label Type = "label"
)

// A Column says what values one column of a table can take, and how the file writes them.
type Column struct {
	Type Type `json:"type"`
	// Labels are the texts of a Label, as the file has them.
	Labels []string `json:"labels,omitempty"`
	// Names is nil, or has another word for each label.
	Names []string `json:"names,omitempty"`
	// Low and High are bounds that no value passes, such as 0 for a size, or nil.
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
	// Step is the unit that every value is a multiple of: 1 for whole numbers, 0.01 for two
	// decimals, 86,400 for dates. It is 0 where values are not rounded.
	Step float64 `json:"step,omitempty"`
	// Spike is a value that far more rows have than its neighbours, or nil.
	Spike *float64 `json:"spike,omitempty"`
	// Turn is the period of a curved space's angle, such as 360, and else 0.
	Turn float64 `json:"turn,omitempty"`
	// Layout is how a Time is written, in the form of package time.
	Layout string `json:"layout,omitempty"`
	// Source is the column's number in the training file, from 1, where that file has no names.
	Source int `json:"source,omitempty"`
}

// Round returns the nearest value that the column can hold.
func (c Column) Round(value float64) float64 {
	if c.Step > 0 {
		// Dividing one whole number by another gives the shortest digits, which multiplying by 0.01 does not.
		numerator, denominator := decimalFraction(c.Step)
		value = math.Round(value*denominator/numerator) * numerator / denominator
	}
	if c.Low != nil {
		value = max(value, *c.Low)
	}
	if c.High != nil {
		value = min(value, *c.High)
	}
	// Adding 0 turns −0 into 0.
	return value + 0
}

// decimalFraction writes a step as a whole number over a power of ten.
func decimalFraction(step float64) (numerator, denominator float64) {
	for decimals := 0; decimals <= mostDecimals; decimals++ {
		denominator = math.Pow10(decimals)
		numerator = math.Round(step * denominator)
		if numerator/denominator == step {
			return numerator, denominator
		}
	}
	return 1, 1 / step
}

// A Condition holds one column to a range of values, or to some labels.
type Condition struct {
	// Column counts from 0.
	Column int
	// Low and High are both included, are equal for one value, and may be infinite.
	Low, High float64
	// Labels, for a column of them, lists the indices that are allowed, in place of a range.
	Labels []int
}

// Value returns the one value that the condition allows, if there is only one.
func (c Condition) Value() (_ float64, isOne bool) {
	if c.Labels != nil {
		return float64(c.Labels[0]), len(c.Labels) == 1
	}
	return c.Low, c.Low == c.High
}

// Holds reports whether a row meets the condition.
func (c Condition) Holds(row []float64) bool {
	value := row[c.Column]
	if c.Labels != nil {
		return slices.Contains(c.Labels, int(value))
	}
	return value >= c.Low && value <= c.High
}
