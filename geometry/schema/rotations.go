package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/internal/columnname"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
)

// clockName matches the meaning of the name of a column of times.
var clockName = regexp.MustCompile(`^#?(t|ts|n?secs?|seconds|frame|seq|.*time|.*stamp)$`)

// A run is some columns that are a rotation, or are not.
type run struct {
	columns    []int
	isRotation bool
}

// runsOf splits the columns into rotations and the runs between them. Four columns of length 1 whose names
// say nothing are a rotation if anyUnit is set.
func runsOf(table *pointfile.Table, columns []int, anyUnit bool) (runs []run) {
	const mostRows = 200
	var rows cloud.Cloud
	var names []string
	rows.Dim = len(columns)
	for i := 0; i < table.Points.Len(); i += 1 + table.Points.Len()/mostRows {
		for _, j := range columns {
			rows.Coords = append(rows.Coords, table.Points.At(i)[j])
		}
	}
	for k := 0; k < len(columns) && table.Columns != nil; k++ {
		names = append(names, table.Columns[columns[k]])
	}
	from := 0
	for _, found := range space.FindRotations(rows, names, anyUnit) {
		runs, from = append(runs, run{columns[from:found.From], false}, run{columns[found.From:found.To], true}), found.To
	}
	runs = append(runs, run{columns[from:], false})
	return slices.DeleteFunc(runs, func(r run) bool { return len(r.columns) == 0 })
}

// isTimeOfTrack reports whether a column is the time of a track: by its name or, as the first of a file without names,
// because it never falls.
func isTimeOfTrack(table *pointfile.Table, column int) bool {
	if table.Columns != nil {
		return clockName.MatchString(columnname.Parse(table.Columns[column]).Meaning())
	}
	for i := 1; i < table.Points.Len() && column == 0; i++ {
		if !(table.Points.At(i)[0] >= table.Points.At(i - 1)[0]) {
			return false
		}
	}
	return column == 0
}

// trackTime is why a column beside rotations is left out. It would make the model a record of when each was seen.
const trackTime = "the time of a track"

// withTrackTimes marks the columns of times that are not in the body.
func withTrackTimes(table *pointfile.Table, roles []string, body []int) []string {
	roles = slices.Clone(roles)
	for j, role := range roles {
		if (role == "" || role == pointfile.Words) && !slices.Contains(body, j) && isTimeOfTrack(table, j) {
			roles[j] = trackTime
		}
	}
	return roles
}

// rotationBody picks, from too many columns, those of a space with rotations, or returns them all if it cannot tell.
// If leaving out the times is not enough, it finds the rotations by their values.
// The other factors' columns must lie right beside them.
func rotationBody(table *pointfile.Table, columns []int, units space.Units) (body []int) {
	fits := func(columns []int) bool { return len(columns) == units.ForColumns(len(columns)).Columns() }
	if fits(columns) {
		return columns
	}
	timeless := slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return isTimeOfTrack(table, j) })
	if fits(timeless) {
		return timeless
	}
	runs := runsOf(table, timeless, false)
	if !slices.ContainsFunc(runs, func(r run) bool { return r.isRotation }) {
		runs = runsOf(table, timeless, true)
	}
	// gaps counts the columns that the space has before each rotation, and after the last.
	gaps := []int{0}
	for _, span := range units.Layout().Spans {
		if span.Signed || span.Matrix {
			gaps = append(gaps, 0)
		} else {
			gaps[len(gaps)-1] += span.To - span.From
		}
	}
	var between []int
	for _, r := range runs {
		if !r.isRotation {
			between = r.columns
			continue
		}
		if len(gaps) == 1 || len(between) < gaps[0] {
			return columns
		}
		body = slices.Concat(body, between[len(between)-gaps[0]:], r.columns)
		gaps, between = gaps[1:], nil
	}
	if len(gaps) > 1 || len(between) < gaps[0] {
		return columns
	}
	return append(body, between[:gaps[0]]...)
}

// SuggestRotations gives the space of a table that seems to hold rotations or poses, as Parse reads it, or "".
// Three columns ahead of a rotation, or else after the last, are its position. Four columns of length 1 with no
// telling names count only beside a position and nothing else, since they may as well be a point of a sphere.
func SuggestRotations(table *pointfile.Table) string {
	const position = 3
	var columns []int
	for j, role := range table.Roles() {
		if role == "" && (table.Points.Dim <= 4 || !isTimeOfTrack(table, j)) {
			columns = append(columns, j)
		}
	}
	if len(columns) > mostTableColumns {
		return ""
	}
	var factors []string
	runs := runsOf(table, columns, len(columns) == 4 || len(columns) == position+4)
	for k, r := range runs {
		switch {
		case r.isRotation:
			factors = append(factors, "so3")
		case len(r.columns) == position && len(runs) > 1 && (k < len(runs)-1 || !slices.Contains(factors, "e3")):
			factors = append(factors, fmt.Sprint("e", position))
		}
	}
	return strings.Join(factors, ",")
}

// withoutSurplus leaves a table that cannot be matched by name the columns that training would take, such as a pose without its time.
func (s Schema) withoutSurplus(table *pointfile.Table) *pointfile.Table {
	if s.Curved == nil || !s.Curved.Space.HasRotations() || table.Points.Dim <= s.Dimension || table.Columns != nil && s.Columns != nil {
		return table
	}
	body := rotationBody(table, indices(table.Points.Dim), *s.Curved)
	if len(body) != s.Dimension {
		return table
	}
	return table.Pick(body)
}

// otherRotations returns the columns of a table that has matrices where the schema has quaternions, or the reverse.
func (s Schema) otherRotations(table *pointfile.Table) (body []int, found bool) {
	if s.Curved == nil || !s.Curved.Space.HasRotations() || table.HasColumns(s.Columns) {
		return nil, false
	}
	body = rotationBody(table, indices(table.Points.Dim), *s.Curved)
	return body, len(body) != s.Dimension && len(body) == s.Curved.ForColumns(len(body)).Columns()
}

// convertRotations leaves a table the columns of its body, with the rotations in the schema's form and under its names.
// The other columns stay as they are, to be matched as usual.
func (s Schema) convertRotations(body []int, table *pointfile.Table) (notes []string, err error) {
	from := table.Pick(body)
	theirs, err := OnSpace(from, s.Curved.Space, s.Curved.Angles)
	if err != nil {
		return nil, err
	}
	points, err := theirs.Points(from)
	if err != nil {
		return nil, err
	}
	var sources, rewritten []int
	theirSpans := theirs.Curved.Layout().Spans
	for k, span := range s.Curved.Layout().Spans {
		for column := span.From; column < span.To; column++ {
			sources = append(sources, min(theirSpans[k].From+column-span.From, theirSpans[k].To-1))
			if span.Signed || span.Matrix {
				rewritten = append(rewritten, column)
			}
		}
	}
	*table = *from.Pick(sources)
	if s.Columns == nil {
		table.Columns = nil
	}
	rows := s.Rows(points)
	for _, column := range rewritten {
		for i := range rows.Len() {
			table.Points.At(i)[column] = rows.At(i)[column]
		}
		table.Used[column] = (&pointfile.Table{Columns: s.Columns}).Name(column)
		if table.Columns != nil {
			table.Columns[column] = s.Columns[column]
		}
	}
	return append(theirs.Notes(from), "converting the rotations to the model's own columns"), nil
}
