package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

const (
	// DefaultRows gives a whole globe cells of two degrees, and MostRows cells of half a degree.
	DefaultRows, MostRows = 90, 360
	// An estimate may be asked to take from LeastSamples to MostSamples.
	LeastSamples, MostSamples = 1000, 5_000_000
	// framingSamples of a mixture find a share of its mass to within 0.1%.
	framingSamples = 16384
)

// A Plan is the way to the density of two of a model's columns.
type Plan struct {
	// Method is the first that is tried. Where its cells would miss the mass, and cannot be blurred, samples are counted.
	Method Method

	model   models.Model
	columns Columns
	view    View
	given   []schema.Condition
}

// CheckModel fails for a model that has no two columns to show.
func CheckModel(m models.Model) error {
	if columns := m.Schema(); columns.Image != nil || columns.Dimension < 2 {
		return fmt.Errorf("%s is a model of images or of one column, so has no map", m.Info().Name)
	}
	return nil
}

// NewPlan checks a choice, and does no long work. An error in the choice is a *models.RequestError.
func NewPlan(m models.Model, choice Choice) (Plan, error) {
	if err := CheckModel(m); err != nil {
		return Plan{}, err
	}
	p := Plan{Method: FromSamples, model: m, columns: ColumnsOf(m), given: choice.Given}
	views, err := p.columns.Views(choice)
	if err != nil {
		return Plan{}, err
	}
	p.view = views[0]
	if len(p.given) > 0 {
		_, err := models.AsConditional(m)
		return p, err
	}
	curved, isCurved := models.BodyOf(m).(models.Curved)
	switch {
	case !isCurved || p.view.coordinates == nil:
	case p.columns.layout.Space.Dim() == 2:
		p.Method = Likelihood
	case curved.Info().Training.KeptStep == 0:
		p.Method = ClosedForm
	}
	if _, err := SurfaceOf(m); err == nil && !p.view.globe && choice.Columns == nil {
		p.view.axes[0].name, p.view.axes[1].name = "angle_1", "angle_2"
	}
	return p, nil
}

// Columns is the most columns that a grid of so many rows has.
func (p Plan) Columns(rows int) int { return p.view.columns(rows) }

// MayCount reports whether the plan can end in counting samples.
func (p Plan) MayCount() bool {
	return p.Method == FromSamples || !p.view.canBlur()
}

// Density finds the density on so many rows of cells, from so many samples if it comes to that, or for 0 from
// UsualSamples. The same arguments give the same result. progress may be nil.
func (p Plan) Density(ctx context.Context, rows, samples int, progress func(string, float64)) (d *Density, err error) {
	if p.Method != FromSamples {
		d, err = p.sketch(ctx, rows, progress)
	}
	if err == nil && d == nil {
		d, err = p.estimate(ctx, rows, samples, progress)
	}
	if err != nil {
		return nil, err
	}
	d.Method, d.given = cmp.Or(d.Method, p.Method), p.columns.Describe(p.given)
	d.isMarginal = p.columns.Dimension > max(2, len(p.view.coordinates)) || p.Method == ClosedForm
	return d, nil
}

func (p Plan) sketch(ctx context.Context, rows int, progress func(string, float64)) (*Density, error) {
	curved := models.BodyOf(p.model).(models.Curved)
	whole, mixtureOnly, err := curved.Diffusion()
	if err != nil {
		return nil, err
	}
	points := mixtureOnly.Field.(*riemann.Mixture).Sample(diffusion.Streams(0, 0, framingSamples), 0)
	samples := p.columns.rowsOf(whole.Chart.FromStandard(points))
	if p.Method == ClosedForm {
		mixtureOnly, err = mixtureOnly.Marginal(p.view.coordinates)
		if err != nil {
			return nil, err
		}
	}
	if curved.Info().Training.KeptStep == 0 {
		whole = mixtureOnly // the network has no effect
	}
	return surface{whole, mixtureOnly, samples, progress}.sketch(ctx, p.view, rows)
}

// Describe puts conditions into words for a title, as in ", given cut = Ideal". Without any it is empty.
func (c Columns) Describe(given []schema.Condition) string {
	var parts []string
	for _, condition := range given {
		name, column := c.Name(condition.Column), c.Column(condition.Column)
		low, high := column.Format(condition.Low), column.Format(condition.High)
		var labels []string
		for _, index := range condition.Labels {
			labels = append(labels, column.Labels[index])
		}
		switch {
		case labels != nil:
			parts = append(parts, name+" = "+strings.Join(labels, " or "))
		case condition.Low == condition.High:
			parts = append(parts, name+" = "+low)
		case math.IsInf(condition.High, 1):
			parts = append(parts, name+" ≥ "+low)
		case math.IsInf(condition.Low, -1):
			parts = append(parts, name+" ≤ "+high)
		default:
			parts = append(parts, name+" from "+low+" to "+high)
		}
	}
	if parts == nil {
		return ""
	}
	return ", given " + strings.Join(parts, ", ")
}
