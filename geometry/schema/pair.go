package schema

import (
	"fmt"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
)

// A Pair is two tables of points to compare, and their names in messages.
type Pair struct {
	Tables [2]*pointfile.Table
	Names  [2]string
}

// Matched are a Pair's points, whose coordinates correspond.
type Matched struct {
	// Space is nil for plain clouds.
	Space  *space.Space
	Points [2]cloud.Cloud
	// Notes say which column was taken as what.
	Notes []string
}

func (m *Matched) note(text string) {
	if text != "" {
		m.Notes = append(m.Notes, text)
	}
}

// Match makes the tables' columns correspond. With a manifold or angles, as space.Implied takes them, it reads
// the columns that training would take as points of that space.
func (p Pair) Match(manifold, angles string) (m Matched, err error) {
	if manifold != "" || angles != "" {
		return p.onSpace(manifold, space.Angles(strings.ToLower(angles)))
	}
	// The narrower is matched to the wider, so that no coordinate of either is dropped.
	own := 1
	if p.Tables[0].Points.Dim < p.Tables[1].Points.Dim {
		own = 0
	}
	note, err := p.align(own)
	m.note(note)
	m.Points = [2]cloud.Cloud{p.Tables[0].Points, p.Tables[1].Points}
	return m, err
}

// align matches the table with this number to the other.
func (p Pair) align(own int) (note string, err error) {
	other := p.Tables[1-own]
	return p.Tables[own].Align(p.Names[own], other.Points.Dim, other.Columns, p.Names[1-own])
}

// onSpace takes a table that has the space's columns as a model would be trained on it, and matches the other to it.
func (p Pair) onSpace(manifold string, angles space.Angles) (m Matched, err error) {
	s, err := space.Implied(manifold, angles, p.Tables[0].Points.Dim)
	if err != nil {
		return m, fmt.Errorf("--manifold: %w", err)
	}
	units := space.Units{Space: s, Angles: angles}
	if err := units.Check(); err != nil {
		return m, err
	}
	m.Space = &s
	var fits [2]bool
	for k, table := range p.Tables {
		dim := table.Points.Dim
		body := curvedBody(table, indices(dim), make([]Hint, dim), units)
		if len(body) < dim {
			p.Tables[k] = table.Pick(body)
			m.note(fmt.Sprintf("%s: took %s", p.Names[k], listed(p.Tables[k].Used, mostListed)))
		}
		fits[k] = len(body) == units.ForColumns(len(body)).Columns()
	}
	first := 0
	if !fits[0] && fits[1] {
		first = 1
	}
	columns, err := OnSpace(p.Tables[first], s, angles)
	if err == nil {
		err = m.read(p, first, columns)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", p.Names[first], err)
	}
	own := p.Tables[1-first]
	if fits[1-first] && own.Points.Dim != columns.Dimension {
		// One has quaternions, and the other matrices.
		columns, err = OnSpace(own, s, angles)
	} else {
		note, err := p.align(1 - first)
		if err != nil {
			return m, err
		}
		m.note(note)
		columns.Curved = new(columns.Curved.Named(own.Columns))
	}
	if err == nil {
		err = m.read(p, 1-first, columns)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", p.Names[1-first], err)
	}
	return m, nil
}

func (m *Matched) read(p Pair, k int, columns Schema) (err error) {
	for _, note := range columns.Notes(p.Tables[k]) {
		m.note(p.Names[k] + ": " + note)
	}
	m.Points[k], err = columns.Points(p.Tables[k])
	return err
}
