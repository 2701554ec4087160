package schema

import (
	"math"
	"regexp"
	"slices"

	"github.com/tubular/tubular/geometry/internal/columnname"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// mostTableColumns is the most numbers in a row that are learned one by one. More are an embedding or a picture.
	mostTableColumns = 256
	// likeSpreads is the largest ratio of standard deviations among named columns that may share a unit.
	likeSpreads = 4
	// unlikeSpreads is the ratio from which even columns without names are in different units, if the
	// narrow one lies against a bound, as the noise across a thin cloud does not.
	unlikeSpreads = 100
	// coarseStep is the step, in standard deviations, from which rounding shows in a sample.
	coarseStep = 0.05
	// mostClasses is the most labels beside a point that are taken for its class, however the rows are sorted.
	mostClasses = 50
)

// coordinateName matches the meaning of a name that is an axis's, or a number's in an embedding.
var coordinateName = regexp.MustCompile(`^((pos|position|coord|grid|voxel|[pqt])?[xyz]|q?w|[uvijk]|(east|north)(ing)?|` +
	`([xyzeq]|dim|coord|pc|pca|umap|tsne|emb|embedding|latent|pixel|px)\d+)$`)

var heightName = regexp.MustCompile(`^(up|height|elev(ation)?|alt(itude)?|depth)$`)

// SurveyOptions steer Survey. The zero value leaves it all to the data.
type SurveyOptions struct {
	Hints Hints
	// AsTable gives every column its own type, even in a point cloud.
	AsTable bool
	// Curved, unless nil, is the space that the coordinates lie on.
	Curved *space.Units
}

// A Plan says how a file is to be learned.
type Plan struct {
	// Table holds the rows to learn. Without Types they are the file's coordinates, and have no gaps.
	Table *pointfile.Table
	// Types has an entry for each column of a table, and is nil for plain points.
	Types []Column
	// Body lists the table's columns that are together a point of a cloud or of the curved space, or is nil.
	Body []int
	// Notes say what was chosen for each column of a table.
	Notes []string
}

// Survey decides whether a file, read with pointfile.Options.Cells, holds plain points, a table, or points
// with labels, dates or gaps beside them.
func Survey(table *pointfile.Table, options SurveyOptions) (Plan, error) {
	hints, err := options.Hints.byColumn(table)
	if err != nil {
		return Plan{}, err
	}
	roles := table.Roles()
	var coordinates []int
	for j, role := range roles {
		if role == "" && hints[j] == "" || hints[j] == AsNumber {
			coordinates = append(coordinates, j)
		}
	}
	var body []int
	switch {
	case options.Curved != nil:
		body = curvedBody(table, coordinates, hints, *options.Curved)
		if options.Curved.Space.HasRotations() {
			roles = withTrackTimes(table, roles, body)
		}
	case !options.AsTable && isCloud(table, coordinates, roles):
		body = coordinates
	}
	guesses, err := guessAround(table, body, roles, hints)
	if err != nil {
		return Plan{}, err
	}
	isPlain := !slices.ContainsFunc(guesses, func(g guess) bool { return !g.inBody && g.leftOut == "" })
	if body != nil && isPlain && !options.AsTable && !hasGaps(table, body) {
		return plainPlan(table, body, guesses), nil
	}
	// One number has no proportions to keep.
	if len(body) == 1 && options.Curved == nil {
		guesses, err = guessAround(table, nil, roles, hints)
		if err != nil {
			return Plan{}, err
		}
	}
	return assemble(table, guesses)
}

// plainPlan is the reader's own coordinates, unless a hint or a column of gaps makes the body another.
func plainPlan(table *pointfile.Table, body []int, guesses []guess) Plan {
	points, err := table.Coordinates()
	isSame := func(source, j int) bool { return source == table.Sources[j] }
	if err != nil || table.HasCells() && !slices.EqualFunc(points.Sources, body, isSame) {
		points = table.Pick(body)
		points.MarkCoded()
		points.LeftOut = append(points.LeftOut, omissions(table, guesses)...)
	}
	points.Detach()
	return Plan{Table: points}
}

// guessAround types the columns that are not in the body, which may be nil.
func guessAround(table *pointfile.Table, body []int, roles []string, hints []Hint) ([]guess, error) {
	guesses := make([]guess, len(roles))
	for _, j := range body {
		guesses[j] = guess{Column: Column{Type: Number}, inBody: true}
	}
	for j, role := range roles {
		isAside := role == pointfile.Index || role == pointfile.Attribute || role == pointfile.ScanAttribute
		switch {
		case guesses[j].inBody:
			if !table.HasWords(j) {
				continue
			}
			if cells := takeCensus(table, j); cells.words > 0 {
				return nil, table.NotANumber(cells.firstWord, j)
			}
		case body != nil && hints[j] == "" && role == trackTime:
			guesses[j].leftOut = role
		case body != nil && isAside && hints[j] == "":
			guesses[j].leftOut = role
		default:
			g, err := guessColumn(table, j, role, hints[j])
			if err != nil {
				return nil, err
			}
			if body != nil && hints[j] == "" && namesGroups(table, j, g.Labels) {
				g = guess{leftOut: "the names of groups of rows, for --group"}
			}
			guesses[j] = g
		}
	}
	return guesses, nil
}

func hasGaps(table *pointfile.Table, columns []int) bool {
	for i := range table.Points.Len() {
		row := table.Points.At(i)
		for _, j := range columns {
			if math.IsNaN(row[j]) {
				return true
			}
		}
	}
	return false
}

// curvedBody is the coordinates, unless they are too many for the space. It is then those without a hint, or
// for a place the two that are named so, or the rotations and what lies beside them, if that leaves the right number.
func curvedBody(table *pointfile.Table, coordinates []int, hints []Hint, units space.Units) []int {
	if len(coordinates) <= units.Columns() {
		return coordinates
	}
	unhinted := slices.DeleteFunc(slices.Clone(coordinates), func(j int) bool { return hints[j] != "" })
	if len(unhinted) == units.Columns() {
		return unhinted
	}
	if units.Space.HasRotations() {
		return rotationBody(table, unhinted, units)
	}
	if units.Angles != space.LatLon || units.Columns() != 2 || table.Columns == nil {
		return coordinates
	}
	var place []int
	for _, word := range []string{"lat", "lon"} {
		named := slices.DeleteFunc(slices.Clone(unhinted), func(j int) bool { return !columnname.Parse(table.Columns[j]).Has(word) })
		// Beside latitude, there may be a latitude_error.
		if len(named) > 1 {
			named = slices.DeleteFunc(named, func(j int) bool { return columnname.Parse(table.Columns[j]).Meaning() != word })
		}
		if len(named) != 1 || slices.Contains(place, named[0]) {
			return coordinates
		}
		place = append(place, named[0])
	}
	slices.Sort(place)
	return place
}

// namesGroups reports whether many labels each have one unbroken run of rows, as the names of tracks or molecules do.
func namesGroups(table *pointfile.Table, j int, labels []string) bool {
	if len(labels) <= mostClasses {
		return false
	}
	runs := 1
	for i := 1; i < table.Points.Len() && runs <= len(labels); i++ {
		if table.Text(i, j) != table.Text(i-1, j) {
			runs++
		}
	}
	return runs == len(labels)
}

// namesAxes reports whether every column is named as a coordinate.
func namesAxes(names []string, columns []int) bool {
	for _, j := range columns {
		meaning := columnname.Parse(names[j]).Meaning()
		isPlace := len(columns) == 2 && (meaning == "lat" || meaning == "lon")
		isHeight := len(columns) == 3 && j == columns[2] && heightName.MatchString(meaning)
		if !isPlace && !isHeight && !coordinateName.MatchString(meaning) {
			return false
		}
	}
	return true
}

// isCloud reports whether the columns are the coordinates of points in one unit.
func isCloud(table *pointfile.Table, columns []int, roles []string) bool {
	if len(columns) == 0 {
		return false
	}
	isMesh := slices.Contains([]string{"ply", "off", "obj"}, table.Format)
	if isMesh || len(columns) > mostTableColumns || len(table.Shape) > 1 {
		return true
	}
	if table.Columns != nil {
		if !namesAxes(table.Columns, columns) {
			return sharesUnit(table, columns)
		}
	} else if slices.Contains(roles, pointfile.Words) && len(columns) > 3 {
		// Words beside many numbers are the mark of a table that has lost its header.
		return sharesUnit(table, columns)
	}
	return !hasNarrowSize(table, columns)
}

// sharesUnit reports whether the columns have like spreads and like units in their names, and no bound,
// rounding or spike that matters.
func sharesUnit(table *pointfile.Table, columns []int) bool {
	narrowest, widest, units := math.Inf(1), 0.0, map[string]bool{}
	for _, j := range columns {
		values := spreadOf(table.Points, j)
		if len(values) == 0 || values.least() == values.greatest() {
			continue
		}
		c, deviation := values.numberColumn(), values.deviation()
		if c.Spike != nil || c.Step > coarseStep*deviation || values.pressesOn(c) {
			return false
		}
		if table.Columns != nil {
			units[columnname.Parse(table.Columns[j]).Unit] = true
		}
		narrowest, widest = min(narrowest, deviation), max(widest, deviation)
	}
	delete(units, "")
	return widest <= likeSpreads*narrowest && len(units) <= 1
}

// hasNarrowSize reports whether a column of sizes or counts is so narrow that a model in one unit would blur it below 0.
func hasNarrowSize(table *pointfile.Table, columns []int) bool {
	const mostRows = 5000
	rows := table.Points
	if rows.Len() > mostRows {
		picked := indices(mostRows)
		for i := range picked {
			picked[i] = int(int64(i) * int64(rows.Len()) / mostRows)
		}
		rows = rows.Pick(picked)
	}
	narrowest, widest := math.Inf(1), 0.0
	for _, j := range columns {
		values := spreadOf(rows, j)
		if len(values) == 0 || values.least() == values.greatest() {
			continue
		}
		deviation := values.deviation()
		widest = max(widest, deviation)
		// Blank pixels and flags are whole numbers, and round-off is far narrower than any size.
		if values.least() >= 0 && values.least() < deviation && !values.isWhole() && deviation > 1e-9 {
			narrowest = min(narrowest, deviation)
		}
	}
	return widest > unlikeSpreads*narrowest
}
