package pipeline

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/fidelity"
	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/tubemetrics"
	"github.com/tubular/tubular/models"
)

const (
	// The detector sees at most so many real rows in Evaluate, and at the end of training.
	mostEvaluatedRows, mostClosingRows = 5000, 2000
	// A wide table is judged on fewer rows, of about mostJudgedCells in all, but on leastJudgedRows at least.
	mostJudgedCells, leastJudgedRows = 200_000, 200
	// A share is taken of so many samples, which gives it an error of 1.6% at most.
	sharedSamples = 1000
	// More samples than this for each real row tell the detector little more.
	mostSamplesARow = 4
	// Training looks for copies only in data of up to so many cells, which takes a second or two at worst.
	mostSearchedCells = 1 << 21
	// Streams with negative numbers are no sample's.
	judgedStream = -2
)

// A comparison holds a model's samples and real rows, both as the model writes them, and judges them.
type comparison struct {
	model         models.Model
	seed          uint64
	real, samples cloud.Cloud
	verdict       models.Verdict
}

// hasVerdict is false for an autoencoder, whose samples are means without the data's noise.
func hasVerdict(m models.Model) bool {
	_, isCoder := m.(models.Coder)
	return !isCoder
}

// affordable lowers a number of rows of dim columns, if they are wide.
func affordable(rows, dim int) int { return min(rows, max(mostJudgedCells/dim, leastJudgedRows)) }

// judgedRows chooses, in their order, at most so many of n rows of dim columns.
func judgedRows(n, dim, most int, seed uint64) []int {
	return slices.Sorted(slices.Values(diffusion.Stream(seed, judgedStream).Perm(n)[:affordable(min(n, most), dim)]))
}

// compare draws samples, and has the detector tell them from some points of the model's space.
func compare(ctx context.Context, m models.Model, points cloud.Cloud, detector fidelity.Detector) (*comparison, error) {
	c := &comparison{model: m, seed: detector.Seed}
	sampler, err := m.NewSampler(models.Request{})
	if err != nil {
		return nil, err
	}
	c.samples, err = sampler.Sample(ctx, c.seed, max(points.Len(), affordable(sharedSamples, sampler.Dim)))
	if err != nil {
		return nil, err
	}
	c.real = asWritten(m, points)
	whole, err := c.withoutGaps(ctx, c.real)
	if err != nil {
		return nil, err
	}
	detector.Labels = c.labels()
	auc, err := detector.AUC(ctx, whole, c.samples.Head(mostSamplesARow*whole.Len()))
	c.verdict.DetectorRows = whole.Len()
	if auc != nil {
		c.verdict.DetectorAUC, c.verdict.DetectorAUCError = &auc.Value, &auc.Error
	}
	return c, err
}

// asWritten gives points of the model's space as it would write them, if they were its samples.
func asWritten(m models.Model, points cloud.Cloud) cloud.Cloud {
	if composite, ok := m.(models.Composite); ok {
		return composite.AsWritten(points)
	}
	return m.Schema().Rows(points)
}

func (c *comparison) labels() (labels fidelity.Labels) {
	for _, column := range c.model.Schema().Types {
		labels = append(labels, len(column.Labels))
	}
	return labels
}

// withoutGaps has the model draw each gap, since samples have none. Rows that a true model completes follow its
// law, even where the other cells foretell the gaps; samples with gaps punched in them would not.
func (c *comparison) withoutGaps(ctx context.Context, rows cloud.Cloud) (cloud.Cloud, error) {
	var gapped []int
	for i := range rows.Len() {
		if floats.HasNaN(rows.At(i)) {
			gapped = append(gapped, i)
		}
	}
	if gapped == nil {
		return rows, nil
	}
	conditional, err := models.AsConditional(c.model)
	if err != nil {
		return rows, err
	}
	// Numbering them after the samples gives them random numbers of their own.
	completed, err := conditional.Complete(ctx, rows.Pick(gapped), 1, c.seed, c.samples.Len())
	if err != nil {
		return rows, err
	}
	rows = rows.Clone()
	for k, i := range gapped {
		copy(rows.At(i), completed.At(k))
	}
	return rows, nil
}

// findCopies looks among the samples, and among the real rows, for copies of the training points.
func (c *comparison) findCopies(ctx context.Context, training cloud.Cloud) error {
	rows, err := c.withoutGaps(ctx, asWritten(c.model, training))
	if err != nil {
		return err
	}
	originals := fidelity.NewOriginals(rows, c.labels())
	ofSamples, err := originals.CopyShare(ctx, c.samples.Head(sharedSamples))
	if err != nil {
		return err
	}
	real := c.real.Subset(sharedSamples, diffusion.Stream(c.seed, judgedStream))
	real, err = c.withoutGaps(ctx, real)
	if err != nil {
		return err
	}
	ofReal, err := originals.CopyShare(ctx, real)
	c.verdict.CopyShare, c.verdict.CopyShareError = &ofSamples.Value, &ofSamples.Error
	c.verdict.HeldOutCopyShare, c.verdict.HeldOutCopyShareError = &ofReal.Value, &ofReal.Error
	return err
}

// findStrays counts the samples outside a tube, whose coordinates place gives them.
func (c *comparison) findStrays(ctx context.Context, tube tubemetrics.Tube, place func(cloud.Cloud) cloud.Cloud) error {
	metrics, err := tube.Measure(ctx, place(coordinates(c.model, c.samples.Head(sharedSamples))), nil)
	if err != nil || metrics.Inside == nil {
		return err
	}
	outside := fidelity.Share(metrics.Queries-*metrics.Inside, metrics.Queries)
	c.verdict.OutsideTube, c.verdict.OutsideTubeError = &outside.Value, &outside.Error
	return nil
}

// coordinates leaves out the columns of a table that are no part of its point cloud.
func coordinates(m models.Model, rows cloud.Cloud) cloud.Cloud {
	if composite, ok := m.(models.Composite); ok && composite.Body() != nil {
		return composite.BodyRows(rows)
	}
	return rows
}

// closing is what a run leaves for its verdict.
type closing struct {
	// trained and held number the rows on each side of the first stage's split, and groups gathers them.
	trained, held []int
	groups        holdout.Groups
	// tube is the data's, in the model units that units leads to, if it has a radius.
	tube  *tubemetrics.Tube
	units schema.Units
}

// judge adds the verdict to a model's manifest. The model is worth more than that, so a verdict that
// fails, or finds no time, is left out with a note.
func (r *run) judge(ctx context.Context, model *trained, data dataset) error {
	r.Progress("judging the samples", 0)
	limited, stop := r.stage.forJudging(ctx)
	defer stop()
	verdict, err := r.closing.verdict(limited, model, data.Points, r.seed())
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		model.manifest.Verdict = verdict
	case limited.Err() != nil:
		r.Note("there was no time to judge the samples; 'tubular evaluate' does")
	default:
		r.Note(fmt.Sprint("the samples could not be judged: ", err))
	}
	return nil
}

func (s closing) verdict(ctx context.Context, model *trained, rows cloud.Cloud, seed uint64) (*models.Verdict, error) {
	m, err := model.open()
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if !hasVerdict(m) {
		return nil, nil
	}
	var held, groups []int
	for _, k := range judgedRows(len(s.held), rows.Dim, mostClosingRows, seed) {
		held, groups = append(held, s.held[k]), append(groups, s.groups.Of[s.held[k]])
	}
	heldOut, err := m.Schema().Points(&pointfile.Table{Points: rows.Pick(held)})
	if err != nil {
		return nil, err
	}
	c, err := compare(ctx, m, heldOut, fidelity.Detector{Groups: holdout.FromLabels(groups, s.groups.Reason), Seed: seed})
	if err != nil {
		return nil, err
	}
	if s.tube != nil {
		if err := c.findStrays(ctx, *s.tube, s.units.FromData); err != nil {
			return nil, err
		}
	}
	if len(s.trained)*rows.Dim > mostSearchedCells {
		return &c.verdict, nil
	}
	training, err := m.Schema().Points(&pointfile.Table{Points: rows.Pick(s.trained)})
	if err != nil {
		return nil, err
	}
	return &c.verdict, c.findCopies(ctx, training)
}
