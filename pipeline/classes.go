package pipeline

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/trainer"
)

const (
	// MostClasses is above the 257 of Caltech-256, and more than minutes of training can tell apart.
	MostClasses = 512
	// The network that knows the classes draws the default samples, so the prior keeps a third of their joint time.
	priorBesideClassesShare = 1.0 / 3
)

// checkLabels refuses labels that do not go with the rows.
func (l Latent) checkLabels(rows int) error {
	classes := len(schema.SortedLabels(l.Labels))
	switch {
	case l.Labels == nil && l.LabelNames == nil:
		return nil
	case len(l.Labels) != rows:
		return fmt.Errorf("there are %d labels for %d rows; give each row its label, with subfolders or --labels", len(l.Labels), rows)
	case classes < 2 || classes > MostClasses:
		return fmt.Errorf("the labels name %d classes, and a model takes from 2 to %d", classes, MostClasses)
	case l.LabelNames != nil && (len(l.LabelNames) != classes || len(schema.SortedLabels(l.LabelNames)) != classes):
		return fmt.Errorf("--label-names needs %d different names, one for each label in order", classes)
	}
	return nil
}

// typicalLatents are those that the classes learn. A posterior's centre decodes to the image's own class more often than
// a draw from it does. The centres of a few images would be learned by heart, so those keep their draws.
func (r *run) typicalLatents(ctx context.Context, m models.Coder, data, drawn dataset) (dataset, error) {
	if data.Points.Len() < enoughImages {
		return drawn, nil
	}
	centres, err := models.CentralLatents(ctx, m, data.Points, r.seed())
	return dataset{Table: &pointfile.Table{Points: centres}, grid: drawn.grid}, err
}

// learnClasses trains a denoiser of the latents that is told their class, and gives its details and its file.
func (l Latent) learnClasses(
	ctx context.Context, r *run, stage int, design latent.Autoencoder, latents dataset,
) (*coder.Classes, []byte, error) {
	dim := design.CodeWidth()
	data, units, err := inModelUnits(ctx, &pointfile.Table{Points: design.Embed(latents.Points, dim)}, dim, false)
	if err != nil {
		return nil, nil, err
	}
	classes := &coder.Classes{Labels: schema.SortedLabels(l.Labels), Names: l.LabelNames, Units: units}
	labelled := l.withClasses(data.Points, classes)
	training, heldOut, err := r.split(ctx, latents, labelled, false)
	if err != nil {
		return nil, nil, err
	}
	layout := trainer.Layout{Grid: design.Grid, Classes: len(classes.Labels)}
	denoising := trainer.NewCorrector(data.Points.Pick(r.groups.Firsts()), data.Axes, diffusion.SigmaAt(1), layout)
	finished, err := r.fitStage(ctx, stage, denoising.Job(training, heldOut), l.Prior != nil)
	if err != nil {
		return nil, nil, err
	}
	signature := flat.Signature(dim, layout.Classes)
	file, difference, err := exporter.Export(exporter.Spec{
		Network: denoising.Network, Weights: finished.Best, Signature: signature,
		Examples: func(random *rand.Rand, n int) []cloud.Cloud {
			labels := cloud.New(n, 1)
			for i := range n {
				labels.Coords[i] = float64(random.IntN(layout.Classes))
			}
			return append(denoiserExamples(data, diffusion.SigmaAt(1))(random, n), labels)
		},
	})
	if err != nil {
		return nil, nil, err
	}
	record := models.Training{Network: denoiserName("mlp", design.Grid), ExportError: difference}
	described, err := r.describe(flat.Kind, latents, finished, record, nil)
	if err != nil {
		return nil, nil, err
	}
	classes.Training = described.Training
	classes.Sampler, err = r.distil(ctx, file, dim, layout.Classes, finished.Step*denoising.BatchSize)
	return classes, file, err
}

// withClasses adds each point's class as its last number, and counts them. The points may be several rounds of the rows.
func (l Latent) withClasses(points cloud.Cloud, classes *coder.Classes) cloud.Cloud {
	labelled := cloud.New(points.Len(), points.Dim+1)
	classes.Counts = make([]float64, len(classes.Labels))
	for row, label := range l.Labels {
		class := slices.Index(classes.Labels, label)
		classes.Counts[class]++
		for i := row; i < points.Len(); i += len(l.Labels) {
			copy(labelled.At(i), points.At(i))
			labelled.At(i)[points.Dim] = float64(class)
		}
	}
	return labelled
}
