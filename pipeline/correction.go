package pipeline

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/rdm"
	"github.com/tubular/tubular/trainer"
)

// A correctionExport turns a run's best checkpoint into an ONNX file.
type correctionExport struct {
	run        *run
	budget     budget
	fitted     *riemann.Fitted
	network    *trainer.Riemannian
	base       riemann.Model
	file       []byte
	difference float64
}

// keepIfBetter exports the network, and returns the held-out points' exact NLL with and without it.
// A network that does not clearly lower it is exported as it began, with no effect.
func (e *correctionExport) keepIfBetter(ctx context.Context, heldOut cloud.Cloud) (with, without float64, err error) {
	if err := e.export(); err != nil {
		return 0, 0, err
	}
	exported := models.NewFolder(models.Manifest{}, map[string][]byte{rdm.CorrectionFile: e.file})
	defer exported.Close()
	correction, err := rdm.NewCorrection(exported.Store, e.fitted.Mixture.Width(), e.base.Finest)
	if err != nil {
		return 0, 0, err
	}
	whole, alone, err := e.likelihoods(ctx, e.base.Corrected(correction), heldOut)
	if err != nil {
		return 0, 0, err
	}
	without = -stat.Mean(alone, nil)
	if riemann.ClearlyAbove(whole, alone) {
		return -stat.Mean(whole, nil), without, nil
	}
	checkpoint := e.run.checkpoint
	checkpoint.BestStep, checkpoint.BestLoss = 0, 0
	for _, variable := range checkpoint.Best {
		clear(variable.Values)
	}
	return without, without, e.export()
}

// likelihoods gives those of the first held-out points, with and without the correction. It stops
// early once it has had its share of a budget of time.
func (e *correctionExport) likelihoods(
	ctx context.Context, corrected riemann.Model, heldOut cloud.Cloud,
) (whole, alone []float64, err error) {
	// A likelihood's cost grows with the square of the coordinates, so a batch of wide points is small.
	const mostPoints, mostInBatch, leastInBatch, batchNumbers = 1024, 128, 8, 1024
	batch := min(max(batchNumbers/heldOut.Dim, leastInBatch), mostInBatch)
	began, n := time.Now(), min(heldOut.Len(), mostPoints)
	for len(whole) < n && (len(whole) == 0 || e.budget.Steps > 0 || time.Since(began) < e.budget.Time/closingShare) {
		e.run.Progress("validating", float64(len(whole))/float64(n))
		points := heldOut.Slice(len(whole), min(len(whole)+batch, n))
		with, err := corrected.LogLikelihood(ctx, points, riemann.Tolerance, nil)
		if err != nil {
			return nil, nil, err
		}
		without, err := e.base.LogLikelihood(ctx, points, riemann.Tolerance, nil)
		if err != nil {
			return nil, nil, err
		}
		whole, alone = append(whole, with...), append(alone, without...)
	}
	return whole, alone, nil
}

func (e *correctionExport) export() (err error) {
	e.file, e.difference, err = exporter.Export(exporter.Spec{
		Network:   e.network.Network,
		Weights:   e.run.checkpoint.Best,
		Signature: rdm.CorrectionSignature(e.fitted.Mixture.Width()),
		Metadata:  map[string]string{"manifold": e.base.Chart.Standard().String(), "finest": fmt.Sprint(e.base.Finest)},
		Examples: func(random *rand.Rand, n int) []cloud.Cloud {
			examples := e.fitted.Training(n+n%2, random)
			floats.AddConst(e.base.Finest, examples.Times)
			return []cloud.Cloud{examples.Points.Slice(0, n), {Dim: 1, Coords: examples.Times[:n]}}
		},
	})
	return err
}
