package pipeline

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/fidelity"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
)

// redrawn is a model with another sampler.
type redrawn struct {
	models.Model
	draw func(n int, seed uint64) cloud.Cloud
}

func (m redrawn) NewSampler(models.Request) (*models.Sampler, error) {
	return &models.Sampler{
		Dim: m.Info().Dimension,
		Run: func(_ context.Context, seed uint64, first, n int, _ models.Observer) (cloud.Cloud, error) {
			return m.draw(n, 1000+seed+uint64(first)), nil
		},
		Express: func(rows cloud.Cloud) (cloud.Cloud, error) { return rows, nil },
	}, nil
}

// redrawnConditional is redrawn for a model that also fills gaps.
type redrawnConditional struct {
	models.Conditional
	sampled redrawn
}

func (m redrawnConditional) NewSampler(request models.Request) (*models.Sampler, error) {
	return m.sampled.NewSampler(request)
}

// related has a label, a wide column, and two narrow ones: the second is the first plus 3 × the label, plus noise of 0.3.
func related(n int, seed uint64) cloud.Cloud {
	rows := normal(n, 4, seed)
	for _, row := range rows.Rows() {
		row[0] = max(0, math.Copysign(1, row[0]))
		row[1], row[3] = 1e4*row[1], row[2]+3*row[0]+0.3*row[3]
	}
	return rows
}

func relatedTable(rows cloud.Cloud) *pointfile.Table {
	return &pointfile.Table{Points: rows, Columns: []string{"side", "wide", "x", "y"}}
}

func TestTheVerdictOnATable(t *testing.T) {
	number := schema.Column{Type: schema.Number}
	types := []schema.Column{{Type: schema.Label, Labels: []string{"a", "b"}}, number, number, number}
	training := related(2000, 1)
	model, _ := learned(t, relatedTable(training), Table{Types: types}, 300)
	evaluate := func(m models.Model, rows cloud.Cloud, options EvaluateOptions) Evaluation {
		return must(Evaluate(t.Context(), m, relatedTable(rows), options))
	}
	drawing := func(draw func(int, uint64) cloud.Cloud) models.Model {
		return redrawnConditional{model.(models.Conditional), redrawn{model, draw}}
	}
	isChance := func(v *models.Verdict) bool {
		return *v.DetectorAUC >= 0.5 && *v.DetectorAUC < 0.5+3**v.DetectorAUCError
	}

	t.Run("training keeps it, with the loss curve", func(t *testing.T) {
		verdict, curve := model.Info().Verdict, model.Info().Training.LossCurve
		if verdict.DetectorRows != model.Info().Training.HeldOut || *verdict.DetectorAUC > 0.75 || *verdict.CopyShare > 0.1 {
			t.Error(verdict)
		}
		if last := curve[len(curve)-1]; len(curve) < 10 || last.Step != 300 || *last.Validation >= *curve[0].Validation {
			t.Errorf("the curve is %+v", curve)
		}
		if got := evaluate(model, related(50, 2), EvaluateOptions{}).Verdict; *got.CopyShare != *verdict.CopyShare || got.DetectorRows != 50 {
			t.Error(got)
		}
	})
	t.Run("true samples pass, and shuffled ones do not", func(t *testing.T) {
		if got := evaluate(drawing(related), related(600, 2), EvaluateOptions{}).Verdict; !isChance(got) {
			t.Error(got)
		}
		shuffled := func(n int, seed uint64) cloud.Cloud {
			rows := related(n, seed)
			for i, other := range related(n, seed+1).Rows() {
				rows.At(i)[2] = other[2]
			}
			return rows
		}
		if got := evaluate(drawing(shuffled), related(600, 2), EvaluateOptions{}).Verdict; *got.DetectorAUC < 0.8 {
			t.Error(got)
		}
	})
	t.Run("gaps that another cell foretells are no fault of the model", func(t *testing.T) {
		rows := related(600, 2)
		for _, row := range rows.Rows() {
			if row[2] > 0 {
				row[1] = math.NaN()
			}
		}
		if got := evaluate(drawing(related), rows, EvaluateOptions{}).Verdict; !isChance(got) {
			t.Error(got)
		}
	})
	t.Run("learning by heart is caught", func(t *testing.T) {
		byHeart := drawing(func(n int, seed uint64) cloud.Cloud { return training.Resample(n, diffusion.Stream(seed, 0)) })
		got := evaluate(byHeart, related(300, 2), EvaluateOptions{Training: relatedTable(training)}).Verdict
		if *got.CopyShare != 1 || *got.HeldOutCopyShare > 0.1 || !strings.Contains(got.String(), "more than") {
			t.Error(got)
		}
	})
	t.Run("few rows get no figure", func(t *testing.T) {
		encoded := string(must(json.Marshal(evaluate(model, related(fidelity.LeastRows-1, 2), EvaluateOptions{}))))
		if !strings.Contains(encoded, `"detector_auc":null`) || !strings.Contains(encoded, `"nll":`) {
			t.Error(encoded)
		}
	})
	t.Run("given columns single out an outlier", func(t *testing.T) {
		rows := related(500, 2)
		copy(rows.At(7), []float64{0, 0, -1, 2.5})
		got := evaluate(model, rows, EvaluateOptions{Given: []string{"side", "wide", "x"}})
		entropy := math.Log(0.3 * math.Sqrt(2*math.Pi*math.E))
		if nll := got.Report.(ConditionalReport).NLL; math.Abs(nll-entropy) > 0.25 || slices.Min(got.LogDensity) != got.LogDensity[7] {
			t.Errorf("the NLL is %.3f for an entropy of %.3f, and the outlier has %.1f", nll, entropy, got.LogDensity[7])
		}
	})
}

func TestTheVerdictOnAShape(t *testing.T) {
	model, _ := learned(t, &pointfile.Table{Points: ring(600, 1)}, Flat{}, 100)
	if verdict := model.Info().Verdict; *verdict.OutsideTube > 0.02 {
		t.Error(verdict)
	}
	// The ring's radius is 1, so its tube ends at 2 from the centre.
	fifthOutside := redrawn{model, func(n int, seed uint64) cloud.Cloud {
		rows := ring(n, seed)
		for i := 0; i < n; i += 5 {
			rows.At(i)[0], rows.At(i)[1] = 2.5*rows.At(i)[0], 2.5*rows.At(i)[1]
		}
		return rows
	}}
	options := EvaluateOptions{Training: &pointfile.Table{Points: ring(600, 1)}}
	got := must(Evaluate(t.Context(), fifthOutside, &pointfile.Table{Points: ring(200, 2)}, options))
	if report := got.Report.(flat.Report); math.Abs(*got.Verdict.OutsideTube-0.2) > 0.01 || report.Floor > report.Distance {
		t.Error(got)
	}
}
