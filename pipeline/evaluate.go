package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/fidelity"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/tubemetrics"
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
	// Given lists columns by name, or by number from 1. The Report is then a ConditionalReport of the others.
	Given []string
	// EachRow asks for LogDensity from any model that can give it.
	EachRow bool
	// Training, unless nil, is the data that the model was trained on, called TrainingName in messages.
	// Copies and the tube are then measured afresh, and not taken from the model's folder.
	Training     *pointfile.Table
	TrainingName string
}

// An Evaluation is a model's figures on a table, whose rows are these Points of the model's space.
// It prints as text, and as one JSON object with the fields of the Report and of the Verdict.
type Evaluation struct {
	models.Evaluation
	Points cloud.Cloud
	// Verdict is nil for an autoencoder. Real and Samples are the rows that it compared.
	Verdict       *models.Verdict
	Real, Samples cloud.Cloud
}

func (e Evaluation) String() string {
	if e.Verdict == nil {
		return e.Report.String()
	}
	return e.Report.String() + e.Verdict.String()
}

// MarshalJSON implements json.Marshaler.
func (e Evaluation) MarshalJSON() ([]byte, error) {
	report, err := json.Marshal(e.Report)
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		*models.Verdict
		Report jsontext.Value `json:",embed"`
	}{e.Verdict, report})
}

// Evaluate matches a table's columns to the model's, and judges the model on its rows.
func Evaluate(ctx context.Context, m models.Model, table *pointfile.Table, options EvaluateOptions) (none Evaluation, _ error) {
	if err := checkTable(table); err != nil {
		return none, err
	}
	if options.Draws < 0 || options.Paths < 0 {
		return none, errors.New("the numbers of draws and paths cannot be negative")
	}
	options.Name = cmp.Or(options.Name, "the table")
	if options.Note == nil {
		options.Note = func(string) {}
	}
	if options.Progress == nil {
		options.Progress = func(string, float64) {}
	}
	points, err := options.match(m, table, options.Name)
	if err != nil {
		return none, err
	}
	if wasTrainedOn(m, table) {
		cure := "use points that it has not seen"
		if curved, ok := m.(models.Curved); ok {
			cure = fmt.Sprintf("on rows that training held out, the NLL is %.3f", curved.ValidationNLL())
		}
		options.Note(fmt.Sprintf("%s is the data that %s was trained on, so these figures flatter it; %s", options.Name, m.Info().Name, cure))
		// Every row would be a copy of itself, and so excuse any share of copies among the samples.
		options.Training = nil
	}
	training, err := options.trainingPoints(m)
	if err != nil {
		return none, err
	}
	result := Evaluation{Points: points}
	result.Evaluation, err = options.score(ctx, m, points)
	if err != nil || !hasVerdict(m) {
		return result, err
	}
	c, err := options.judge(ctx, m, points, training)
	if err != nil {
		return none, err
	}
	result.Verdict, result.Real, result.Samples = &c.verdict, c.real, c.samples
	return result, nil
}

func (o EvaluateOptions) match(m models.Model, table *pointfile.Table, name string) (cloud.Cloud, error) {
	points, notes, err := m.Schema().Match(table, name)
	for _, note := range notes {
		o.Note(note)
	}
	return points, err
}

// wasTrainedOn also asks an autoencoder's prior, which may have learned other rows than the autoencoder did.
func wasTrainedOn(m models.Model, table *pointfile.Table) bool {
	if coder, ok := m.(models.Coder); ok && coder.Prior() != nil && wasTrainedOn(coder.Prior(), table) {
		return true
	}
	record := m.Info().Training
	return record.Points == table.Points.Len() && record.Fingerprint == fingerprint(table.Points)
}

// trainingPoints has no points without a Training table.
func (o EvaluateOptions) trainingPoints(m models.Model) (cloud.Cloud, error) {
	if o.Training == nil {
		return cloud.Cloud{Dim: m.Info().Dimension}, nil
	}
	if !hasVerdict(m) {
		return cloud.Cloud{}, fmt.Errorf("copies are not looked for in a model of kind %s; leave out --data", m.Info().Kind)
	}
	name := cmp.Or(o.TrainingName, "the training table")
	points, err := o.match(m, o.Training, name)
	if err == nil && m.Info().Training.Fingerprint != "" && !wasTrainedOn(m, o.Training) {
		o.Note(fmt.Sprintf("%s is not the data that %s was trained on, so copies of that data may be missed", name, m.Info().Name))
	}
	return points, err
}

// judge runs the detector. Without training points, the other figures are those that training found.
func (o EvaluateOptions) judge(ctx context.Context, m models.Model, points, training cloud.Cloud) (*comparison, error) {
	o.Progress("telling samples from the rows", 0)
	geometry := m.Info().Geometry
	hasRadius := geometry != nil && geometry.Radius != nil
	// As in training, rows along a shape that is to be learned, or in an ordinary table, are no tracks.
	detector := fidelity.Detector{Tracks: !hasRadius && m.Schema().Types == nil, Seed: o.Seed}
	c, err := compare(ctx, m, points.Pick(judgedRows(points.Len(), m.Info().Dimension, mostEvaluatedRows, o.Seed)), detector)
	if err != nil {
		return nil, err
	}
	if recorded := m.Info().Verdict; recorded != nil {
		fresh := c.verdict
		c.verdict = *recorded
		c.verdict.DetectorAUC, c.verdict.DetectorAUCError = fresh.DetectorAUC, fresh.DetectorAUCError
		c.verdict.DetectorRows = fresh.DetectorRows
	}
	onShape := points
	if training.Len() > 0 {
		o.Progress("looking for copies", 0)
		if err := c.findCopies(ctx, training); err != nil {
			return nil, err
		}
		onShape = training
	}
	if !hasRadius || (training.Len() == 0 && c.verdict.OutsideTube != nil) {
		return c, nil
	}
	tube, err := o.tubeOf(ctx, *geometry, coordinates(m, onShape))
	if err != nil || !tube.Exists() {
		// Rows that cannot be measured can still be compared.
		return c, ctx.Err()
	}
	return c, c.findStrays(ctx, tube, func(samples cloud.Cloud) cloud.Cloud { return samples })
}

// tubeOf is the tube of the model's radius round its known shape, or else round the shape of the points.
func (o EvaluateOptions) tubeOf(ctx context.Context, geometry models.Geometry, points cloud.Cloud) (tubemetrics.Tube, error) {
	if geometry.Shape != "" {
		return tubemetrics.OfSpec(geometry.Shape, points.Dim)
	}
	measured, err := reach.Measure(ctx, points, reach.Options{Progress: o.Progress})
	if err != nil || measured.Radius == nil {
		return tubemetrics.Tube{}, err
	}
	tube := tubemetrics.OfCloud(measured)
	tube.Radius = geometry.Radius
	return tube, nil
}
