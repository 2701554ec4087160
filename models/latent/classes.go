package latent

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx"
)

const (
	// ClassesFile is a denoiser of embedded latents that is told each one's class.
	ClassesFile = "classes.onnx"
	// classSampler is the name of its sampler, which is the default of a model that has it.
	classSampler = "tube"
)

// Classes describes ClassesFile.
type Classes struct {
	// Labels are as the training data had them. Names is nil, or has another word for each.
	Labels []string `json:"labels"`
	Names  []string `json:"names,omitempty"`
	// Counts has the number of training rows in each class.
	Counts []float64 `json:"counts"`
	schema.Units
	Sampler  *tube.Schedule  `json:"sampler"`
	Training models.Training `json:"training"`
}

func (c *Classes) check(dim int) error {
	count := len(c.Labels)
	switch {
	case count == 0 || len(c.Counts) != count || c.Names != nil && len(c.Names) != count || !(floats.Min(c.Counts) > 0):
		return errors.New("each of its classes needs a label and a count")
	case c.Sampler == nil || len(c.Sampler.Start) > 1 && len(c.Sampler.Start) != count:
		return errors.New("its classes lack their sampler")
	}
	if err := c.Check(dim); err != nil {
		return err
	}
	return c.Sampler.Check(dim)
}

func (m *model) classSignature() onnx.Signature {
	return flat.Signature(m.design.CodeWidth(), len(m.classes.Labels))
}

// Given takes one condition, on the class.
func (m *model) Given(_ context.Context, conditions []schema.Condition) (models.Model, error) {
	if len(conditions) == 0 {
		return m, nil
	}
	if m.classes == nil || len(conditions) > 1 || conditions[0].Column != m.Dimension || len(conditions[0].Labels) == 0 {
		return nil, models.BadRequest("given", "takes only %s, of a model that was trained with labels", schema.ClassColumn)
	}
	counts := make([]float64, len(m.classes.Counts))
	for _, label := range conditions[0].Labels {
		if label < 0 || label >= len(counts) {
			return nil, models.BadRequest("given", "names class %d, and the model has 0 to %d", label, len(counts)-1)
		}
		counts[label] = m.classes.Counts[label]
	}
	return &among{m, counts}, nil
}

// among is the model of some classes. counts is zero for the others.
type among struct {
	*model
	counts []float64
}

func (a *among) Samplers() []string { return []string{classSampler} }

// Close leaves the sessions to the model of all classes.
func (a *among) Close() {}

func (a *among) NewSampler(request models.Request) (*models.Sampler, error) {
	if request.Sampler != "" && !strings.EqualFold(request.Sampler, classSampler) {
		return nil, models.BadRequest("sampler", "must be %s under a condition, since no other knows the classes", classSampler)
	}
	return a.decoded(a.classSampler(request, a.counts))
}

// classSampler draws a class for each latent point, in proportion to counts, and then the point.
func (m *model) classSampler(request models.Request, counts []float64) (*models.Sampler, error) {
	switch {
	case request.Start != 0:
		return nil, models.BadRequest("start", "does not apply to the tube sampler, which chooses its own")
	case request.Steps < 0 || request.Steps > diffusion.Steps:
		return nil, models.BadRequest("steps", "must be from 1 to %d", diffusion.Steps)
	}
	session, err := m.Session(ClassesFile, m.classSignature())
	if err != nil {
		return nil, err
	}
	classes, dim := m.classes, m.design.CodeWidth()
	sampler := classes.Sampler.Stretched(cmp.Or(request.Steps, classes.Sampler.Calls), diffusion.DDPMSchedule())
	totals := floats.CumSum(make([]float64, len(counts)), counts)
	run := func(ctx context.Context, seed uint64, first, n int, observe models.Observer) (cloud.Cloud, error) {
		streams := diffusion.Streams(seed, first, n)
		labels := drawLabels(streams, totals)
		particles, err := flat.DrawStart(ctx, sampler, streams, labels)
		if err != nil {
			return particles, err
		}
		denoiser := flat.NewClassDenoiser(session, dim, labels)
		return sampler.Plan.Run(ctx, denoiser, particles, streams, flat.Watch(sampler.Plan, classes.Scale, observe))
	}
	calls := len(sampler.Plan)
	network := models.Manifest{Dimension: dim, Training: classes.Training}
	return &models.Sampler{
		Name: classSampler, Evaluations: calls, Cost: models.Cost(calls) * network.NetworkCost(classes.Training.Weights),
		Dim: m.design.Space.Width(), Steps: calls, Run: run, UsesGPU: session.UsesGPU,
		Express: func(x cloud.Cloud) (cloud.Cloud, error) { return m.design.Project(classes.ToData(x)), nil },
	}, nil
}

// drawLabels takes one number from each stream, so that a seed gives every class the same noise.
// totals are the running sums of the classes' counts.
func drawLabels(streams []*rand.Rand, totals []float64) []int {
	labels := make([]int, len(streams))
	for i, stream := range streams {
		labels[i], _ = slices.BinarySearch(totals, (1-stream.Float64())*totals[len(totals)-1])
	}
	return labels
}
