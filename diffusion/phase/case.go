package phase

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

// An Account says what an analysis is of, and what its reader should bear in mind.
type Account struct {
	Subject string `json:"subject"`
	// Denoiser is "exact", "kernel" or "network".
	Denoiser string `json:"denoiser"`
	// Radius is the injectivity radius, or nil where it is not resolved.
	Radius *float64 `json:"radius"`
	// Smoothed is set where the tube is that of the data's shape at a scale.
	Smoothed *reach.Smoothed `json:"smoothed,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
}

// A Report is an analysis with its account.
type Report struct {
	Account
	*Result
}

// A Case is an analysis being prepared. Set Options, give it a subject, and call Analyse.
type Case struct {
	Options Options
	Subject Subject
	Account Account
}

// Note adds a sentence to the account.
func (c *Case) Note(format string, args ...any) {
	c.Account.Notes = append(c.Account.Notes, fmt.Sprintf(format, args...))
}

// UseShape takes a known shape under its exact denoiser.
func (c *Case) UseShape(known shape.Known) {
	c.Subject = OfShape(known)
	c.Account.Subject, c.Account.Denoiser = fmt.Sprintf("%s in R^%d", known, known.Dim()), "exact"
	c.Account.Radius = new(known.Radius())
	if known.HasEdges() {
		c.Note("The shape has edges, so its radius is that of the interior.")
	}
}

// UseCloud takes a cloud under its kernel denoiser. It has no tube until MeasureTube or UseTube.
func (c *Case) UseCloud(name string, points cloud.Cloud) (err error) {
	c.Subject, err = OfCloud(points, c.Options.Seed)
	c.Account.Subject, c.Account.Denoiser = name, "kernel"
	if points.Len() > MaxKernelPoints {
		c.Note("The kernel denoiser holds %d of the %d points, picked at random.", MaxKernelPoints, points.Len())
	}
	return err
}

// MeasureTube gives the subject the shape and radius of the points, if they support one.
// Points that cannot be measured still have transitions, so only the context's end is an error.
func (c *Case) MeasureTube(ctx context.Context, points cloud.Cloud) error {
	return c.UseTubeOf(ctx, points, nil, 0)
}

// UseTube is MeasureTube for points that are measured already.
func (c *Case) UseTube(measured *reach.Result) {
	if measured.Radius == nil {
		c.WithoutRadius("the data is " + string(measured.Verdict))
		return
	}
	c.Subject.Shape, c.Subject.Radius, c.Subject.Components = measured.Shape(), *measured.Radius, measured.Pieces()
	c.Account.Radius = measured.Radius
	if measured.Edges {
		c.Note("The data has edges, so its radius is that of the interior.")
	}
}

// WithoutRadius notes why the subject has no injectivity radius.
func (c *Case) WithoutRadius(cause string) {
	if len(c.Options.TubeRadii) > 0 {
		c.Note("No injectivity radius is resolved (%s), so the chosen tubes lie round the points themselves.", cause)
		return
	}
	c.Note("No injectivity radius is resolved (%s), so there is no tube; choose one with --tube RADIUS.", cause)
}

// NoteCoarseSteps notes where a tube of the radius is finer than the schedule's first noise level.
func (c *Case) NoteCoarseSteps(radius float64) {
	if first := c.Subject.Scale * c.Subject.sigmaAt(1); radius < 3*first {
		c.Note("The tube's radius is %.3g and step 1 already has σ = %.3g, so the steps are too coarse to follow particles into it.", radius, first)
	}
}

// Analyse runs the analysis, and notes where the data is finer or wider than the schedule's noise levels.
func (c *Case) Analyse(ctx context.Context) (Report, error) {
	result, err := Analyse(ctx, c.Subject, c.Options)
	if err != nil {
		return Report{}, err
	}
	if len(result.Tubes) > 0 {
		c.NoteCoarseSteps(result.Tubes[0].Radius)
	}
	if result.Brief {
		c.Note("This is a brief analysis, with fewer late starts and no reverse shares, score field, edge or thermodynamics.")
		return Report{c.Account, result}, nil
	}
	// An image's network has units of its own, which its user cannot change.
	if states := result.Thermodynamics.Curve; states[len(states)-1].KL > 0.01 && !c.Subject.Images {
		c.Note("The last step's noise does not hide the data, so even the whole chain is a late start; use data of about unit size.")
	}
	return Report{c.Account, result}, nil
}
