package flat

import (
	"context"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

// classes counts the values of the network's class input, or is 0.
func (m *model) classes() int {
	if m.own.Imported == nil {
		return 0
	}
	return m.own.Imported.Classes
}

func (m *model) OfClass(label int) models.Flat { return m.among([]int{label}) }

// among is the model whose samples are of those classes, each as often.
func (m *model) among(labels []int) *model {
	return &model{Folder: m.Folder, Guided: m.Guided, own: m.own, labels: labels}
}

// Given sets the class input of a network that has one. Other networks are guided.
func (m *model) Given(ctx context.Context, conditions []schema.Condition) (models.Model, error) {
	if m.classes() == 0 {
		return m.Guided.Given(ctx, conditions)
	}
	if len(conditions) != 1 || conditions[0].Column != m.Dimension || len(conditions[0].Labels) == 0 {
		return nil, models.BadRequest("given", "takes only %s for this model, from 0 to %d", schema.ClassColumn, m.classes()-1)
	}
	for _, label := range conditions[0].Labels {
		if label < 0 || label >= m.classes() {
			return nil, models.BadRequest("given", "names class %d, and the model has 0 to %d", label, m.classes()-1)
		}
	}
	return m.among(conditions[0].Labels), nil
}

// Close leaves the sessions of some classes to the model of all.
func (m *model) Close() {
	if m.labels == nil {
		m.Folder.Close()
	}
}

// drawLabels draws a class from each stream, or gives nil for a network without classes.
func (m *model) drawLabels(streams []*rand.Rand) []int {
	if m.classes() == 0 {
		return nil
	}
	labels := make([]int, len(streams))
	for i, stream := range streams {
		// Every choice of classes takes one number, so a seed gives each class the same noise.
		uniform := stream.Float64()
		labels[i] = int(uniform * float64(m.classes()))
		if m.labels != nil {
			labels[i] = m.labels[int(uniform*float64(len(m.labels)))]
		}
	}
	return labels
}

// drawByClass draws each particle from its own class's Gaussian.
func drawByClass(sampler diffusion.Sampler, streams []*rand.Rand, labels []int) cloud.Cloud {
	particles := cloud.New(len(streams), len(sampler.Start[0].Mean))
	for i, label := range labels {
		copy(particles.At(i), sampler.Start[label:label+1].Draw(streams[i:i+1], sampler.Plan[0].Sigma).Coords)
	}
	return particles
}
