package serve

import (
	"cmp"
	"context"
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/view"
)

const (
	defaultWaypoints, mostInStrip = 12, 32
	// codingBatch is the rows of a decoded table that are held at once.
	codingBatch = 512
)

// coder is the model of a route that applies only to those.
func (c *call) coder() models.Coder { return c.model.(models.Coder) }

func extend(rows *cloud.Cloud, more cloud.Cloud) {
	rows.Dim, rows.Coords = more.Dim, append(rows.Coords, more.Coords...)
}

// codingPrice is that of a row through either half of an autoencoder.
func codingPrice(m models.Coder) price {
	return price{m.CallCost(), 1, max(m.Info().Dimension, 2*m.Design().Space.Width())}
}

func encode(c *call, request *EncodeRequest) (job, error) {
	m, each := c.coder(), codingPrice(c.coder())
	data, _, err := c.readFor(m, request.Points, request.Columns)
	if err != nil {
		return job{}, err
	}
	return job{cost: each.of(data.Len(), data.Len()), work: func(ctx context.Context) (answer, error) {
		var latents, spreads cloud.Cloud
		err := models.InBlocks(ctx, data, func(_ int, batch cloud.Cloud) error {
			posteriors, err := m.Encode(batch)
			extend(&latents, posteriors.Centres)
			extend(&spreads, posteriors.Spreads)
			return err
		})
		if err != nil {
			return answer{}, err
		}
		return answer{json: EncodeResponse{m.Info().Digest, latents.Rows(), spreads.Rows()}, table: tableOf(nil, latents)}, nil
	}}, checkCount("points", data.Len(), c.limits.most(each))
}

func decodeLatents(c *call, request *DecodeRequest) (job, error) {
	m, each := c.coder(), codingPrice(c.coder())
	table, err := c.read(request.Latents, "latents", request.Columns)
	if err != nil {
		return job{}, err
	}
	latents, err := c.onLatentSpace(table.Points, "latents")
	n := table.Points.Len()
	return job{cost: c.shownCost(each, n, codingBatch), work: func(ctx context.Context) (answer, error) {
		return c.decoded(ctx, DecodeResponse{m.Info().Digest, m.Info().Columns, [][]float64{}}, latents, valueOr(request.Across, plots.Across(n))), nil
	}}, cmp.Or(err, checkCount("latents", n, c.mostShown(each)), c.checkAcross(request.Across))
}

// decoded is the answer whose JSON is the object, with the decoded latents as its last field.
func (c *call) decoded(ctx context.Context, object any, latents cloud.Cloud, across int) answer {
	means := c.dataTable(latents.Len(), func(emit func(cloud.Cloud) error) error {
		return models.DecodeAll(ctx, c.coder(), latents, emit)
	})
	return answer{json: object, endsInTable: true, table: means, png: func() ([]byte, error) { return c.picture(means, across, view.Choice{}) }}
}

func interpolate(c *call, request *InterpolateRequest) (job, error) {
	m, each, n := c.coder(), codingPrice(c.coder()), valueOr(request.N, defaultWaypoints)
	response := InterpolateResponse{Digest: m.Info().Digest, Columns: m.Info().Columns, Samples: [][]float64{}}
	ends := [2][]float64{request.From, request.To}
	for k, name := range []string{"from", "to"} {
		if ends[k] == nil {
			continue
		}
		point, err := c.onLatentSpace(cloud.Cloud{Dim: len(ends[k]), Coords: ends[k]}, name)
		if err != nil {
			return job{}, err
		}
		ends[k] = point.Coords
	}
	if ends[0] == nil || ends[1] == nil {
		response.Seed = new(c.seed(request.Seed))
	}
	return job{cost: c.shownCost(each, n, n), work: func(ctx context.Context) (answer, error) {
		if response.Seed != nil {
			drawn, err := m.SampleLatents(ctx, *response.Seed, len(ends))
			if err != nil {
				return answer{}, err
			}
			for k := range ends {
				if ends[k] == nil {
					ends[k] = drawn.At(k)
				}
			}
		}
		latents := m.Design().Geodesic(ends[0], ends[1], n)
		response.Distance, response.Latents = m.Design().Space.Distance(ends[0], ends[1]), latents.Rows()
		c.setHeader(distanceHeader, strconv.FormatFloat(response.Distance, 'g', -1, 64))
		return c.decoded(ctx, response, latents, valueOr(request.Across, mostInStrip)), nil
	}}, cmp.Or(checkCount("n", n, c.mostShown(each)), c.checkAcross(request.Across))
}
