package view

import (
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// Columns are those of a model's rows. Their views take rows, and not points of a space.
type Columns struct {
	schema.Schema
	// layout is that of the curved columns, and curved lists them. Both are empty where there are none.
	layout space.Layout
	curved []int
}

// ColumnsOf describes a model's rows, of which all, some or none may be curved.
func ColumnsOf(m models.Model) Columns {
	c := Columns{Schema: m.Schema()}
	units := models.BodyOf(m).Schema().Curved
	if units == nil {
		return c
	}
	numbers := cloud.New(1, c.Dimension)
	for j := range numbers.Coords {
		numbers.Coords[j] = float64(j)
	}
	if composite, ok := m.(models.Composite); ok {
		numbers = composite.BodyRows(numbers)
	}
	c.layout = units.Layout()
	for _, number := range numbers.Coords {
		c.curved = append(c.curved, int(number))
	}
	return c
}

// rowsOf writes points of the curved space as whole rows, with zeros in the other columns.
func (c Columns) rowsOf(points cloud.Cloud) cloud.Cloud {
	own, rows := c.layout.Rows(points), cloud.New(points.Len(), c.Dimension)
	for i := range own.Len() {
		for k, column := range c.curved {
			rows.At(i)[column] = own.At(i)[k]
		}
	}
	return rows
}

// A place is two columns that are a point of the Earth.
type place struct {
	longitude, latitude int
	// factor is the number of its sphere, or −1 where only the columns' names say what they are.
	factor int
}

func (c Columns) places() (places []place) {
	for k, span := range c.layout.Spans {
		if span.To-span.From != 2 || c.layout.Extents[span.From].Periodic == c.layout.Extents[span.From+1].Periodic {
			continue
		}
		p := place{longitude: c.curved[span.From], latitude: c.curved[span.From+1], factor: k}
		if !c.layout.Extents[span.From].Periodic {
			p.longitude, p.latitude = p.latitude, p.longitude
		}
		places = append(places, p)
	}
	longitude, latitude, named := pointfile.FindPlace(c.Columns)
	isPlain := func(j int) bool { return c.Column(j).Type == schema.Number && !slices.Contains(c.curved, j) }
	if named && isPlain(longitude) && isPlain(latitude) {
		places = append(places, place{longitude, latitude, -1})
	}
	return places
}

// Places lists the columns of each place on the Earth: its longitude, and then its latitude.
func (c Columns) Places() (columns [][2]int) {
	for _, p := range c.places() {
		columns = append(columns, [2]int{p.longitude, p.latitude})
	}
	return columns
}

// Turn gives the range in which a column is written, if it is an angle that goes round.
func (c Columns) Turn(column int) (low, high float64, ok bool) {
	k := slices.Index(c.curved, column)
	if k < 0 || !c.layout.Extents[k].Periodic {
		return 0, 0, false
	}
	return c.layout.Extents[k].Low, c.layout.Extents[k].High, true
}

// IsCurved reports whether any of the columns are angles, places or coordinates of a curved space.
func (c Columns) IsCurved() bool { return c.curved != nil || c.places() != nil }

// PlaceNames are the columns' names, with longitude and latitude for those of the first place, as GeoJSON needs them.
// They are nil where there is no place.
func (c Columns) PlaceNames() (names []string) {
	places := c.places()
	if places == nil {
		return nil
	}
	for j := range c.Dimension {
		name := c.Name(j)
		switch {
		case j == places[0].longitude:
			name = placeAxes[0]
		case j == places[0].latitude:
			name = placeAxes[1]
		case slices.Contains(placeAxes[:], name):
			name += "_2"
		}
		names = append(names, name)
	}
	return names
}

// A Choice says what to show. The zero value leaves it to the model.
type Choice struct {
	// Columns names the two to show, across and then up.
	Columns []string
	// Region, unless it is nil, is the frame of a map.
	Region *Region
	// Given are the conditions that the rows meet. A column that they fix is not shown.
	Given []schema.Condition
}

// Views lists the views of a choice, which still need a Frame. An error is a *models.RequestError.
func (c Columns) Views(choice Choice) ([]View, error) {
	isFixed := func(column int) bool {
		return slices.ContainsFunc(choice.Given, func(given schema.Condition) bool {
			_, isOne := given.Value()
			return isOne && given.Column == column
		})
	}
	views := c.usualViews(isFixed)
	if choice.Columns != nil {
		pair, err := c.FindAll(choice.Columns)
		if err != nil {
			return nil, models.BadRequest("columns", "must be the model's: %v", err)
		}
		if len(pair) != 2 || len(choice.Columns) != 2 {
			return nil, models.BadRequest("columns", "must name two different columns, with a comma between")
		}
		if fixed := slices.IndexFunc(pair, isFixed); fixed >= 0 {
			return nil, models.BadRequest("columns", "names %s, which the conditions fix; give it a range", c.Name(pair[fixed]))
		}
		views = []View{c.pair(pair[0], pair[1])}
	}
	if views == nil {
		return nil, models.BadRequest("columns", "must be two that vary, and these rows have fewer")
	}
	if choice.Region == nil {
		return views[:min(len(views), mostViews)], nil
	}
	globe := slices.IndexFunc(views, func(v View) bool { return v.globe })
	if globe < 0 {
		return nil, models.BadRequest("region", "applies to a map of latitude and longitude, and this is none; leave it out")
	}
	return []View{views[globe].within(*choice.Region)}, nil
}

// usualViews has a map for each place, then the views of factors whose columns mean little alone, and then
// the other columns in twos.
func (c Columns) usualViews(isFixed func(column int) bool) (views []View) {
	shown := make([]bool, c.Dimension)
	for _, p := range c.places() {
		if !isFixed(p.longitude) && !isFixed(p.latitude) {
			views = append(views, c.placeView(p))
			shown[p.longitude], shown[p.latitude] = true, true
		}
	}
	for k, span := range c.layout.Spans {
		own, part := c.curved[span.From:span.To], c.layout.Space.Parts()[k]
		if span.Apart || span.Unit() != 1 || part.Dim < 2 || slices.ContainsFunc(own, isFixed) {
			continue
		}
		for _, v := range whole(part) {
			views = append(views, c.onRows(v, part))
			for _, column := range own {
				shown[column] = true
			}
		}
	}
	var open, rest []int
	for j := range c.Dimension {
		if !isFixed(j) {
			open = append(open, j)
		}
		if !isFixed(j) && !shown[j] {
			rest = append(rest, j)
		}
	}
	if len(rest) == 1 && len(open) > 1 {
		rest = append(rest, slices.DeleteFunc(open, func(j int) bool { return j == rest[0] })[0])
	}
	for i := 0; i < len(rest) && len(rest) > 1 && len(views) < mostViews; i += 2 {
		first := min(i, len(rest)-2)
		x, y := rest[first], rest[first+1]
		if c.axis(y).periodic && !c.axis(x).periodic {
			x, y = y, x
		}
		views = append(views, c.pair(x, y))
	}
	return views
}

// onRows makes a view of one factor take rows. A row that is no point of the space is not drawn.
func (c Columns) onRows(v View, part space.Part) View {
	onPoints := v.flatten
	v.flatten = func(row []float64) (x, y float64) {
		own, point := make([]float64, len(c.curved)), make([]float64, c.layout.Space.Width())
		for k, column := range c.curved {
			own[k] = row[column]
		}
		if c.layout.Read(point, own) != nil {
			return math.NaN(), math.NaN()
		}
		return onPoints(point)
	}
	if part.Dim == 2 {
		v.coordinates = rangeOf(part.From, part.To)
	}
	return v
}

func rangeOf(from, to int) (numbers []int) {
	for number := from; number < to; number++ {
		numbers = append(numbers, number)
	}
	return numbers
}
