package pipeline

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"cmp"
	"context"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
)

// fingerprint identifies a set of rows in any order: it is the sum of their hashes, modulo 2⁶⁴.
func fingerprint(points cloud.Cloud) string {
	var sum uint64
	row := make([]byte, 0, 4*points.Dim)
	for i := range points.Len() {
		row = row[:0]
		for _, value := range points.At(i) {
			row = binary.LittleEndian.AppendUint32(row, math.Float32bits(float32(value)))
		}
		hash := sha256.Sum256(row)
		sum += binary.LittleEndian.Uint64(hash[:])
	}
	return fmt.Sprintf("%016x", sum)
}

// EvaluateOptions are the settings of Evaluate. The zero value is usable.
type EvaluateOptions struct {
	models.EvaluateOptions
	// Name is the table's in messages.
	Name string
	// Note, unless nil, is told how the columns were matched, and if the model has seen these rows.
	Note func(text string)
}

// An Evaluation is a model's figures on a table, whose rows are these Points of the model's space.
type Evaluation struct {
	models.Evaluation
	Points cloud.Cloud
}

// Evaluate matches a table's columns to the model's, and judges the model on its rows.
func Evaluate(ctx context.Context, m models.Model, table *pointfile.Table, options EvaluateOptions) (Evaluation, error) {
	name := cmp.Or(options.Name, "the table")
	points, notes, err := m.Schema().Match(table, name)
	if record := m.Info().Training; err == nil && record.Points == points.Len() && record.Fingerprint == fingerprint(table.Points) {
		cure := "use points that it has not seen"
		if curved, ok := m.(models.Curved); ok {
			cure = fmt.Sprintf("on rows that training held out, the NLL is %.3f", curved.ValidationNLL())
		}
		notes = append(notes, fmt.Sprintf("%s is the data that %s was trained on, so these figures flatter it; %s", name, m.Info().Name, cure))
	}
	for _, note := range notes {
		if options.Note != nil {
			options.Note(note)
		}
	}
	if err != nil {
		return Evaluation{}, err
	}
	figures, err := m.Evaluate(ctx, points, options.EvaluateOptions)
	return Evaluation{figures, points}, err
}
