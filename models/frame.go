package models

import (
	"encoding/json/jsontext"
	"slices"
)

// A FrameColumn is what pytubular knew of a column of the DataFrame that a model was trained on.
type FrameColumn struct {
	Name string `json:"name"`
	// IsLabel says that it holds labels, even if they look like numbers.
	IsLabel bool `json:"is_label,omitzero"`
	// Pandas is the package's own record of the column's name, dtype and categories.
	Pandas jsontext.Value `json:"pandas"`
}

// SetFrame keeps the records of the model's own columns. Those of the others may list identifiers.
func (m *Manifest) SetFrame(frame []FrameColumn) {
	learned := make(map[string]bool, len(m.Columns))
	for _, name := range m.Columns {
		learned[name] = true
	}
	m.Frame = slices.DeleteFunc(slices.Clone(frame), func(c FrameColumn) bool { return m.Columns != nil && !learned[c.Name] })
}
