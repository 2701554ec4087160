package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// mostBounded is the most points whose bounds are found. Each costs as much as 40 likelihoods.
	mostBounded = 100
	mostPaths   = 10000
)

// densityEvaluation is in nats a point. A standard error is null for a single point.
type densityEvaluation struct {
	Points            int      `json:"points"`
	NLL               float64  `json:"nll"`
	NLLError          *float64 `json:"nll_stderr"`
	NLLWithoutNetwork float64  `json:"nll_without_network"`
	LogLikelihood     float64  `json:"log_likelihood"`
	Seed              uint64   `json:"seed"`
	densityBounds
}

// densityBounds are the lower bounds on the mean log-likelihood, which are absent without paths.
type densityBounds struct {
	ELBO         float64  `json:"elbo,omitzero"`
	ELBOError    *float64 `json:"elbo_stderr,omitzero"`
	KSample      float64  `json:"k_sample_bound,omitzero"`
	KSampleError *float64 `json:"k_sample_bound_stderr,omitzero"`
	Paths        int      `json:"paths"`
	BoundPoints  int      `json:"bound_points"`
}

func evaluateRDM(e evaluation) error {
	if e.paths < 0 || e.paths > mostPaths {
		return fmt.Errorf("--paths must be from 0 to %d", mostPaths)
	}
	rows, names := e.table.Points, e.table.Columns
	units := e.model.Riemannian.Named(names)
	points, err := units.Points(rows)
	if err != nil {
		return nameRow(err, e.table)
	}
	if e.output != "" {
		err = checkPointsPath(e.cmd, e.output, rows.Dim+1)
	}
	if err := cmp.Or(err, checkDensityPlot(e.plot, units.Space)); err != nil {
		return err
	}
	notifyPlaces(e.cmd, e.table, units)
	result, logDensity, err := e.densities(points)
	if err == nil && e.output != "" {
		err = e.writeDensities(rows, names, logDensity)
	}
	if err == nil && e.plot != "" {
		err = plotDensity(e.cmd, e.plot, e.model, points)
	}
	if err != nil {
		return err
	}
	return report(e.cmd, result, result.print)
}

func (e evaluation) densities(points cloud.Cloud) (result densityEvaluation, logDensity []float64, err error) {
	progress, ctx := newProgress(e.cmd), e.cmd.Context()
	defer progress.clear()
	whole, mixtureOnly, err := e.model.Diffusion()
	if err != nil {
		return result, nil, err
	}
	if logDensity, err = whole.LogLikelihood(ctx, points, riemann.Tolerance, progress.update); err != nil {
		return result, nil, err
	}
	without := logDensity
	if e.model.Training.KeptStep > 0 { // else the network has no effect
		update := func(stage string, done float64) { progress.update(stage+" without the network", done) }
		if without, err = mixtureOnly.LogLikelihood(ctx, points, riemann.Tolerance, update); err != nil {
			return result, nil, err
		}
	}
	mean := stat.Mean(logDensity, nil)
	result = densityEvaluation{Points: points.Len(), NLL: -mean, NLLError: standardError(logDensity), NLLWithoutNetwork: -stat.Mean(without, nil), LogLikelihood: mean, Seed: *e.seed}
	if e.paths > 0 {
		result.densityBounds, err = e.bounds(whole, points, logDensity, progress)
	}
	return result, logDensity, err
}

// bounds measures each bound's gap to the likelihood on a random subset of the points, and adds it
// to the likelihood of them all. Gaps vary far less than densities, so little is lost.
func (e evaluation) bounds(model riemann.Model, points cloud.Cloud, logDensity []float64, progress *progress) (b densityBounds, err error) {
	chosen := diffusion.Stream(*e.seed, -1).Perm(points.Len())[:min(points.Len(), mostBounded)]
	elbo, kSample, err := model.Bounds(e.cmd.Context(), points.Pick(chosen), e.paths, *e.seed, progress.update)
	if err != nil {
		return b, err
	}
	extend := func(bound []float64) (float64, *float64) {
		floats.Sub(bound, cloud.Cloud{Dim: 1, Coords: logDensity}.Pick(chosen).Coords)
		uncertainty := standardError(logDensity)
		if uncertainty != nil {
			*uncertainty = math.Hypot(*uncertainty, *standardError(bound))
		}
		return stat.Mean(logDensity, nil) + stat.Mean(bound, nil), uncertainty
	}
	b.Paths, b.BoundPoints = e.paths, len(chosen)
	b.ELBO, b.ELBOError = extend(elbo)
	b.KSample, b.KSampleError = extend(kSample)
	return b, nil
}

func standardError(values []float64) *float64 {
	if len(values) < 2 {
		return nil
	}
	return new(stat.StdErr(stat.StdDev(values, nil), float64(len(values))))
}

func (e evaluation) writeDensities(rows cloud.Cloud, names []string, logDensity []float64) error {
	names = slices.Clone(names)
	for len(names) < rows.Dim {
		names = append(names, fmt.Sprint("x", len(names)+1))
	}
	out := cloud.Cloud{Dim: rows.Dim + 1}
	for i, value := range logDensity {
		out.Coords = append(append(out.Coords, rows.At(i)...), value)
	}
	return writePoints(e.cmd, e.output, append(names, "log_density"), out)
}

func printEstimate(w io.Writer, name string, value float64, uncertainty *float64, note string) {
	if fmt.Fprintf(w, "%s\t%.3f", name, value); uncertainty != nil {
		fmt.Fprintf(w, " ± %.3f", *uncertainty)
	}
	fmt.Fprintf(w, "\t%s\n", note)
}

func (r densityEvaluation) print(w io.Writer) {
	printEstimate(w, "NLL", r.NLL, r.NLLError, fmt.Sprintf("exact, in nats a point, over %d points", r.Points))
	printEstimate(w, "without the network", r.NLLWithoutNetwork, nil, "the NLL of the mixture alone")
	printEstimate(w, "log-likelihood", r.LogLikelihood, r.NLLError, "−NLL, by the ODE")
	if r.Paths > 0 {
		printEstimate(w, "K-sample bound", r.KSample, r.KSampleError, fmt.Sprintf("on the SDE's log-likelihood, K = %d, seed %d", r.Paths, r.Seed))
		printEstimate(w, "CT-ELBO", r.ELBO, r.ELBOError, "the same with one path at a time")
	}
}
