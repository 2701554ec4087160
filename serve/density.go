package serve

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/figure"
	"github.com/tubular/tubular/internal/view"
	"github.com/tubular/tubular/models"
)

const (
	defaultGridRows = 90
	// sketchCalls is the usual number of network calls for each cell of a density's grid.
	sketchCalls = 30
)

func needDensity(m *models.Model) error {
	_, err := m.DensityMethod()
	return err
}

func logDensity(c *call, request *LogDensityRequest) (job, error) {
	m := c.model
	method, _ := m.DensityMethod()
	response := LogDensityResponse{Digest: m.Digest, Method: method}
	if method == models.LowerBound {
		response.Seed, response.Draws = new(c.seed(request.Seed)), valueOr(request.Draws, models.DefaultDraws)
	} else if request.Draws != nil {
		return job{}, invalid("draws", "draws applies to a variational autoencoder's bound, and this density is exact; leave it out")
	}
	_, points, err := c.readFor(m, request.Points, request.Columns)
	if err != nil {
		return job{}, err
	}
	each, n := price{work: m.DensityCost(response.Draws), values: m.Dimension}, points.Len()
	most := c.limits.most(each)
	if method == models.LowerBound && m.Prior != nil {
		most = min(most, models.MostGains)
	}
	return job{cost: each.of(n, n), work: func(ctx context.Context) (answer, error) {
		d, err := m.LogDensities(ctx, points, response.Draws, valueOr(response.Seed, 0))
		if err != nil {
			return answer{}, err
		}
		response.Mean = stat.Mean(d.LogDensity, nil)
		response.LogDensity, response.ELBO, response.KL, response.Diffusion = d.LogDensity, d.ELBO, d.KL, d.Diffusion
		var columns []cloud.Cloud
		for _, values := range [][]float64{d.LogDensity, d.ELBO, d.KL, d.Diffusion} {
			if values != nil {
				columns = append(columns, cloud.Cloud{Dim: 1, Coords: values})
			}
		}
		names := []string{"log_density", "elbo", "kl", "diffusion_log_density"}
		return answer{json: response, table: sideBySide(names[:len(columns)], columns...)}, nil
	}}, checkCount("points", n, most)
}

// surfaceOf is the map of a model on a sphere or a torus of two dimensions.
func surfaceOf(m *models.Model) (view.View, bool) {
	if m.Riemannian == nil {
		return view.View{}, false
	}
	return view.Whole(m.Riemannian.Space)
}

func needSurface(m *models.Model) error {
	if _, ok := surfaceOf(m); !ok {
		return fmt.Errorf("%s is not a model of kind rdm on s2 or t2, so has no map; ask for the log-density of points", m.Name)
	}
	return nil
}

func densityGrid(c *call, request *DensityGridRequest) (job, error) {
	m, rows := c.model, valueOr(request.Rows, defaultGridRows)
	surface, _ := surfaceOf(m)
	columns, each := rows*int(surface.Aspect), price{work: sketchCalls * m.CallCost(), values: 3}
	if known, ok := c.api.densities.Load(m); ok && rows == defaultGridRows {
		each.work = 0
		return job{cost: withPlot(each.of(rows*columns, rows*columns)), work: func(context.Context) (answer, error) {
			return c.densityAnswer(surface, known.(*view.Density)), nil
		}}, nil
	}
	return job{cost: withPlot(each.of(rows*columns, rows*columns)), long: true, work: func(ctx context.Context) (answer, error) {
		whole, _, err := m.Diffusion()
		if err != nil {
			return answer{}, err
		}
		density, err := surface.Density(ctx, whole, rows, columns, nil)
		if err != nil {
			return answer{}, err
		}
		if rows == defaultGridRows {
			c.api.densities.Store(m, density)
		}
		return c.densityAnswer(surface, density), nil
	}}, checkCount("rows", rows, mostGridRows(c.limits.most(each), surface.Aspect))
}

// mostGridRows is the height of the largest grid of so many cells and these proportions.
func mostGridRows(cells int, aspect float64) int { return int(math.Sqrt(float64(cells) / aspect)) }

func (c *call) densityAnswer(surface view.View, d *view.Density) answer {
	x, y, size := Axis{"angle_1", d.X}, Axis{"angle_2", d.Y}, [2]vg.Length{480, 400}
	if surface.Aspect > 1 {
		x.Name, y.Name, size = "longitude", "latitude", [2]vg.Length{720, 360}
	}
	cells := cloud.Cloud{Dim: 3}
	for cell, value := range d.Values {
		cells.Coords = append(cells.Coords, d.X[cell%len(d.X)], d.Y[cell/len(d.X)], value)
	}
	return answer{
		json:  DensityGridResponse{c.model.Digest, x, y, cloud.Cloud{Dim: len(d.X), Coords: d.Values}.Rows(), d.Low, d.High},
		table: tableOf([]string{x.Name, y.Name, "log_density"}, cells),
		png:   func() ([]byte, error) { return figure.PNG(d.Map(), size[0], size[1]), nil },
	}
}
