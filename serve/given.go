package serve

import (
	"context"
	"encoding/json/v2"
	"errors"
	"net/http"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/view"
)

const (
	// conditionSamples is the cost of a sample under conditions, or of a row's drawn gaps, in plain samples.
	conditionSamples = 4
	// meanDraws is the number of draws whose mean a diffusion takes as a row's best values, and about the cost of
	// its conditional density. A table's network gives both directly.
	meanDraws = 64
)

// Names are columns, sent as a list or with commas between.
type Names []string

// UnmarshalJSON takes either form.
func (n *Names) UnmarshalJSON(text []byte) error {
	var joined string
	if json.Unmarshal(text, &joined) == nil {
		*n = splitNames(joined)
		return nil
	}
	return json.Unmarshal(text, (*[]string)(n))
}

// giver is the call's model, for a request that has the field given.
func (c *call) giver() (models.Giver, error) {
	giver, err := models.AsGiver(c.model)
	if err != nil {
		return nil, cannotBeGiven(err)
	}
	return giver, nil
}

func cannotBeGiven(err error) error {
	return blameClient(err, http.StatusUnprocessableEntity, "not_applicable", "given")
}

// drawPrice is that of one sample under conditions, which is known only roughly before they are worked out.
func drawPrice(m models.Model) (price, error) {
	sampler, err := m.NewSampler(models.Request{})
	if err != nil {
		return price{}, err
	}
	each := samplePrice(m, sampler)
	if m.Schema().Classes == 0 {
		each.work *= conditionSamples
	}
	return each, nil
}

func drawsInMean(m models.Model) models.Cost {
	if m.Schema().Types != nil {
		return 1
	}
	return meanDraws
}

// sampleGiven works the conditions out only once the request has its turn, since that may call the network.
func sampleGiven(c *call, request *SampleRequest, choice view.Choice) (job, error) {
	conditional, err := c.giver()
	if err != nil {
		return job{}, err
	}
	each, err := drawPrice(c.model)
	if err != nil {
		return job{}, err
	}
	n := min(max(valueOr(request.N, 0), defaultSamples), c.limits.most(each))
	return job{cost: c.shownCost(each, n, n), work: func(ctx context.Context) (answer, error) {
		m, err := conditional.Given(ctx, choice.Given)
		if err != nil {
			return answer{}, asRefusal(err)
		}
		j, err := sampleFrom(c, m, request, choice)
		if err != nil {
			return answer{}, asRefusal(err)
		}
		return j.work(ctx)
	}}, nil
}

// asRefusal keeps the field of a *models.RequestError that arises during a job.
func asRefusal(err error) error {
	if bad, ok := errors.AsType[*models.RequestError](err); ok {
		return invalid(bad.Param, "%v", bad)
	}
	return err
}

// readWithGaps reads rows in the model's columns, which may have labels, dates and gaps.
func (c *call) readWithGaps(u Upload, columns string, keepText bool) (*pointfile.Table, error) {
	// A list is read as a file is, so that its cells may be text or null, and its rows objects.
	u.isFile = true
	table, err := c.readWith(u, "points", columns, pointfile.Options{Cells: true, KeepText: keepText})
	if err != nil {
		return nil, err
	}
	if _, err := c.model.Schema().MatchRows(table, "the request"); err != nil {
		return nil, blameClient(err, http.StatusBadRequest, "invalid_value", "points")
	}
	c.nameColumns(table)
	return table, nil
}

func logDensityGiven(c *call, request *LogDensityRequest) (job, error) {
	m, err := models.AsConditional(c.model)
	if err != nil {
		return job{}, cannotBeGiven(err)
	}
	if request.Draws != nil {
		return job{}, invalid("draws", "draws applies to a variational autoencoder's bound; leave it out")
	}
	given, err := m.Schema().FindAll(request.Given)
	if err != nil {
		return job{}, invalid("given", "%v", err)
	}
	if len(given) == m.Info().Dimension {
		return job{}, invalid("given", "given names every column, so none is left to score; leave one out")
	}
	table, err := c.readWithGaps(request.Points, request.Columns, false)
	if err != nil {
		return job{}, err
	}
	each, err := drawPrice(m)
	if err != nil {
		return job{}, err
	}
	each.work *= drawsInMean(m)
	n := table.Points.Len()
	return job{cost: each.of(n, n), work: func(ctx context.Context) (answer, error) {
		logDensity, err := m.LogConditional(ctx, table.Points, given)
		if err != nil {
			return answer{}, asRefusal(err)
		}
		response := LogDensityResponse{Digest: m.Info().Digest, Method: conditionalMethod}
		return response.answer(models.Densities{LogDensity: logDensity}), nil
	}}, checkCount("points", n, c.limits.most(each))
}

// conditionalMethod is that of a log-density given some columns.
const conditionalMethod models.DensityMethod = "conditional"

func impute(c *call, request *ImputeRequest) (job, error) {
	m, _ := models.AsConditional(c.model)
	file, err := c.readWithGaps(request.Points, request.Columns, c.format == asCSV)
	if err != nil {
		return job{}, err
	}
	each, err := drawPrice(m)
	if err != nil {
		return job{}, err
	}
	response := ImputeResponse{Digest: m.Info().Digest, Draws: valueOr(request.Draws, 0), Columns: m.Info().Columns, Rows: [][]any{}}
	response.Filled, _ = file.Gaps()
	if response.Draws > 0 {
		response.Seed = new(c.seed(request.Seed))
	} else {
		each.work *= drawsInMean(m)
	}
	if c.format == asCSV {
		// The answer repeats the whole file, whose text counts as it does when it is read.
		each.values = max(file.Whole().Points.Dim, file.TextBytes()/8/file.Points.Len())
	}
	n, field := file.Points.Len()*max(response.Draws, 1), "points"
	if response.Draws > 1 {
		field = "draws"
	}
	if most := c.limits.most(each); n > most {
		const tooMany = "the answer would have %d rows, and the limit is %d; send fewer, ask for fewer draws, or use the command"
		return job{}, refuse(http.StatusUnprocessableEntity, "too_large", field, tooMany, n, most)
	}
	return job{cost: each.of(n, file.Points.Len()), work: func(ctx context.Context) (answer, error) {
		filling := models.Filling(ctx, m, response.Draws, valueOr(response.Seed, 0))
		filled := c.dataTable(n, func(emit func(cloud.Cloud) error) error {
			return filling.Each(file.Points, func(_, _ int, batch cloud.Cloud) error { return emit(batch) })
		})
		csv := func() error { return file.Fill(c.writer(ctx), ".csv", filling) }
		return answer{json: response, endsInTable: true, table: filled, csv: csv}, nil
	}}, nil
}
