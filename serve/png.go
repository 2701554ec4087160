package serve

import (
	"errors"
	"net/http"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/view"
)

const (
	// plotCost and plotBytes are what drawing a plot takes.
	plotCost  models.Cost = 0.5
	plotBytes             = 16 << 20
)

// mostShown is the most rows of the model's data that an answer can hold in the call's format.
func (c *call) mostShown(each price) int {
	switch most, size := c.limits.most(each), c.model.Schema().Image; {
	case c.format != asPNG:
		return most
	case size != nil:
		return min(most, plots.MostInGrid(*size))
	default:
		return min(most, plots.MostDots)
	}
}

// shownCost is that of n such rows, of which a table holds only a batch at a time.
func (c *call) shownCost(each price, n, batch int) cost {
	if c.format == asPNG || c.format == asNDJSON {
		batch = n
	}
	needs := each.of(n, batch)
	if c.format == asPNG && c.model.Schema().Image == nil {
		return withPlot(needs)
	}
	return needs
}

func withPlot(needs cost) cost {
	return cost{needs.rows + price{work: plotCost}.of(1, 0).rows, needs.bytes + plotBytes}
}

func (c *call) checkAcross(across *int) error {
	if across != nil && (c.format != asPNG || c.model.Schema().Image == nil) {
		return invalid("across", "across applies to a grid of images; send Accept: %s to a model of images, or leave it out", asPNG)
	}
	return nil
}

// shownChoice checks what a request for samples says of their plot, and that GeoJSON has a place to give.
func (c *call) shownChoice(request *SampleRequest) (view.Choice, error) {
	choice, err := c.choice(request.PlotColumns, request.Region, request.Given)
	if err != nil {
		return choice, err
	}
	if c.format == asGeoJSON && view.ColumnsOf(c.model).PlaceNames() == nil {
		return choice, refuse(http.StatusNotAcceptable, "not_acceptable", "", "GeoJSON needs a latitude and a longitude; ask for %s", asCSV)
	}
	if choice.Columns == nil && choice.Region == nil {
		return choice, nil
	}
	field := "plot_columns"
	if choice.Columns == nil {
		field = "region"
	}
	if c.format != asPNG || c.model.Schema().Image != nil {
		return choice, invalid(field, "%s applies to a plot; send Accept: %s to a model of points, or leave it out", field, asPNG)
	}
	_, err = plots.NewSamples(c.model, choice)
	if bad, ok := errors.AsType[*models.RequestError](err); ok && bad.Param == "columns" {
		bad.Param = "plot_columns"
	}
	return choice, asRefusal(err)
}

// picture draws the model's data: images as a grid with so many across, and points as a plot.
func (c *call) picture(data table, across int, choice view.Choice) ([]byte, error) {
	rows, err := data.collect()
	if err == nil {
		err = checkFinite(rows.Coords)
	}
	if err != nil {
		return nil, err
	}
	if size := c.model.Schema().Image; size != nil {
		return plots.Images(".png", rows, *size, across)
	}
	plot, err := plots.NewSamples(c.model, choice)
	if err != nil {
		return nil, err
	}
	return plot.PNG(rows), nil
}
