package serve

import (
	"context"
	"math"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/view"
)

const (
	// sketchCalls is the number of network calls for each cell of a density's grid, where it has to be refined.
	sketchCalls = 30
	// smoothingCost is that of one cell of an estimate from samples, on the largest grid.
	smoothingCost models.Cost = 2e-5
)

func needDensity(m models.Model) error {
	_, _, err := models.AsDensity(m)
	return err
}

func logDensity(c *call, request *LogDensityRequest) (job, error) {
	if len(request.Given) > 0 {
		return logDensityGiven(c, request)
	}
	m, method, _ := models.AsDensity(c.model)
	// As in evaluate, a table of curved data has the density of its coordinates.
	if curved, ok := models.BodyOf(m).(models.Curved); ok {
		m = curved
	}
	response := LogDensityResponse{Digest: c.model.Info().Digest, Method: method}
	if method == models.LowerBound {
		response.Seed, response.Draws = new(c.seed(request.Seed)), valueOr(request.Draws, models.DefaultDraws)
	} else if request.Draws != nil {
		return job{}, invalid("draws", "draws applies to a variational autoencoder's bound, and this density is exact; leave it out")
	}
	_, points, err := c.readFor(m, request.Points, request.Columns)
	if err != nil {
		return job{}, err
	}
	each, n := price{work: m.DensityCost(response.Draws), values: m.Info().Dimension}, points.Len()
	most := c.limits.most(each)
	if _, err := models.DiffusionOf(m); method == models.LowerBound && err == nil {
		most = min(most, models.MostGains)
	}
	return job{cost: each.of(n, n), work: func(ctx context.Context) (answer, error) {
		d, err := m.LogDensities(ctx, points, response.Draws, valueOr(response.Seed, 0))
		if err != nil {
			return answer{}, err
		}
		return response.answer(d), nil
	}}, checkCount("points", n, most)
}

func (response LogDensityResponse) answer(d models.Densities) answer {
	response.Mean = stat.Mean(d.LogDensity, nil)
	response.LogDensity, response.ELBO, response.KL, response.Diffusion = d.LogDensity, d.ELBO, d.KL, d.Diffusion
	var columns []cloud.Cloud
	for _, values := range [][]float64{d.LogDensity, d.ELBO, d.KL, d.Diffusion} {
		if values != nil {
			columns = append(columns, cloud.Cloud{Dim: 1, Coords: values})
		}
	}
	names := []string{"log_density", "elbo", "kl", "diffusion_log_density"}
	return answer{json: response, table: sideBySide(names[:len(columns)], columns...)}
}

func densityGrid(c *call, request *DensityGridRequest) (job, error) {
	choice, err := c.choice(request.Columns, request.Region, request.Given)
	if err != nil {
		return job{}, err
	}
	plan, err := view.NewPlan(c.model, choice)
	if err != nil {
		return job{}, asRefusal(err)
	}
	each := price{work: sketchCalls * c.model.CallCost(), values: 3}
	if plan.Method == view.FromSamples {
		each.work = smoothingCost
	}
	most := mostGridRows(c.limits.most(each), float64(plan.Columns(1)))
	usual := min(view.DefaultRows, max(most, 2))
	rows, grid := valueOr(request.Rows, usual), newSharedGrid()
	if err := checkCount("rows", rows, most); err != nil {
		return job{}, err
	}
	samples, needs, err := c.countedSamples(plan, request)
	if err != nil {
		return job{}, err
	}
	// Every visitor of the site asks for the usual grid.
	if rows == usual && request.Samples == nil && choice.Columns == nil && choice.Region == nil && choice.Given == nil {
		remembered, _ := c.api.grids.LoadOrStore(c.model, grid)
		grid = remembered.(*sharedGrid)
	}
	known := grid.density.Load() != nil
	if known {
		each.work, needs = 0, cost{}
	}
	cells := rows * plan.Columns(rows)
	onCells := withPlot(each.of(cells, cells))
	needs = cost{needs.rows + onCells.rows, needs.bytes + onCells.bytes}
	return job{cost: needs, long: !known, work: func(ctx context.Context) (answer, error) {
		density, err := grid.get(ctx, func() (*view.Density, error) { return plan.Density(ctx, rows, samples, nil) })
		if err != nil {
			return answer{}, asRefusal(err)
		}
		return c.densityAnswer(density), nil
	}}, nil
}

// choice reads the fields that say what a plot or a grid shows.
func (c *call) choice(columns Names, region string, given map[string]any) (choice view.Choice, err error) {
	if len(columns) > 0 {
		choice.Columns = columns
	}
	choice.Region, err = view.ParseRegion(region)
	if err != nil || len(given) == 0 {
		return choice, asRefusal(err)
	}
	if _, err := c.giver(); err != nil {
		return choice, err
	}
	choice.Given, err = c.model.Schema().Conditions(given)
	if err != nil {
		return choice, invalid("given", "%v", err)
	}
	return choice, nil
}

// countedSamples is the number of samples that a plan may draw, and their cost.
func (c *call) countedSamples(plan view.Plan, request *DensityGridRequest) (int, cost, error) {
	if !plan.MayCount() {
		return 0, cost{}, nil
	}
	each, err := drawPrice(c.model)
	if err != nil {
		return 0, cost{}, err
	}
	// Only two columns of a sample are kept.
	each.values = 2
	if len(request.Given) == 0 {
		each.work /= conditionSamples
	}
	most := c.limits.most(each)
	n := valueOr(request.Samples, min(view.UsualSamples(each.work), max(most, view.LeastSamples)))
	return n, each.of(n, n), checkCount("samples", n, most)
}

// A sharedGrid is computed by one request while the others wait. If that one's client leaves, the next starts again.
type sharedGrid struct {
	density   atomic.Pointer[view.Density]
	computing *semaphore.Weighted
}

func newSharedGrid() *sharedGrid { return &sharedGrid{computing: semaphore.NewWeighted(1)} }

func (g *sharedGrid) get(ctx context.Context, compute func() (*view.Density, error)) (*view.Density, error) {
	held := g.computing.TryAcquire(1)
	defer func() {
		if held {
			g.computing.Release(1)
		}
	}()
	if !held && g.density.Load() == nil {
		if err := offTurn(ctx, func() error {
			err := g.computing.Acquire(ctx, 1)
			held = err == nil
			return err
		}); err != nil {
			return nil, err
		}
	}
	if g.density.Load() == nil {
		density, err := compute()
		if err != nil {
			return nil, err
		}
		g.density.Store(density)
	}
	return g.density.Load(), nil
}

// mostGridRows is the height of the largest grid of so many cells and these proportions.
func mostGridRows(cells int, aspect float64) int { return int(math.Sqrt(float64(cells) / aspect)) }

func (c *call) densityAnswer(d *view.Density) answer {
	x, y, values := Axis{Values: d.X}, Axis{Values: d.Y}, cloud.Cloud{Dim: len(d.X), Coords: d.Values}
	x.Name, x.Labels = d.Axis(0)
	y.Name, y.Labels = d.Axis(1)
	columns, forms, rows := d.Table()
	cells := tableOf(columns, rows)
	cells.forms = forms
	return answer{
		json:  DensityGridResponse{c.model.Info().Digest, x, y, values.Rows(), d.Low, d.High, d.Mass, d.Blur, d.Method, d.Samples},
		table: cells,
		png:   func() ([]byte, error) { return d.PNG(), nil },
	}
}
