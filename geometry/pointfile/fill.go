package pointfile

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
)

// fillRows is the number of rows that are completed at once.
const fillRows = 4096

// A Filling completes the rows of a table that has gaps.
type Filling struct {
	// Forms is nil, or says how each of the table's columns is written.
	Forms []Form
	// Draws is the number of copies, which a last column counts from 1. 0 is one copy without that column.
	Draws int
	// Complete returns rows with their gaps filled. first counts the rows before them, in all copies.
	Complete func(rows cloud.Cloud, first int) (cloud.Cloud, error)
}

// Copies is the number of times that each row is written.
func (f Filling) Copies() int { return max(f.Draws, 1) }

// Each hands emit the rows of each copy in turn, a batch at a time. start is the batch's first row in its copy.
func (f Filling) Each(rows cloud.Cloud, emit func(draw, start int, filled cloud.Cloud) error) error {
	for draw := range f.Copies() {
		for start := 0; start < rows.Len(); start += fillRows {
			batch := cloud.Cloud{Dim: rows.Dim, Coords: rows.Coords[start*rows.Dim : min(start+fillRows, rows.Len())*rows.Dim]}
			filled, err := f.Complete(batch, draw*rows.Len()+start)
			if err != nil {
				return err
			}
			if len(filled.Coords) != len(batch.Coords) || slices.ContainsFunc(filled.Coords, func(v float64) bool { return math.IsNaN(v * 0) }) {
				return errors.New("some gaps could not be filled; look for extreme values in their rows")
			}
			for at, value := range batch.Coords {
				if !math.IsNaN(value) {
					filled.Coords[at] = value
				}
			}
			if err := emit(draw, start, filled); err != nil {
				return err
			}
		}
	}
	return nil
}

// DrawName is the name of the column that counts the copies, which is none of the others.
func DrawName(others []string) string {
	name := "draw"
	for slices.Contains(others, name) {
		name += "_"
	}
	return name
}

// Gaps counts the cells that are NaN, and the rows that have any.
func (t *Table) Gaps() (cells, rows int) {
	for i := range t.Points.Len() {
		before := cells
		for _, value := range t.Points.At(i) {
			if math.IsNaN(value) {
				cells++
			}
		}
		if cells > before {
			rows++
		}
	}
	return cells, rows
}

// Fill writes the file that the table was taken from, which was read with Options.Cells, with the table's
// gaps filled. Under Options.KeepText, a text table that goes to a name of its own format changes in no other
// byte. Otherwise the name picks the format, as for NewWriter.
func (t *Table) Fill(w io.Writer, name string, filling Filling) error {
	if t.whole == nil {
		return errors.New("only columns that were picked from a table of cells can be filled")
	}
	if filling.Forms == nil {
		filling.Forms = make([]Form, t.Points.Dim)
	}
	extension, zipped := splitExtension(name)
	if written := t.whole.cells.written; written != nil && written.suits(extension) {
		return t.fillText(newWriter(w, zipped), written, filling)
	}
	return t.fillCells(w, name, filling)
}

// places gives each column of the whole table its place in this one, or −1.
func (t *Table) places(sources []int) []int {
	places := slices.Repeat([]int{-1}, t.whole.cells.width)
	for j, source := range t.Sources {
		places[source] = j
	}
	return subset(places, sources)
}

func (t *Table) fillCells(w io.Writer, name string, filling Filling) error {
	places, columns := t.places(t.whole.Sources), slices.Clone(t.whole.Columns)
	var forms []Form
	for j, place := range places {
		if place >= 0 {
			forms = append(forms, filling.Forms[place])
		} else {
			forms = append(forms, t.whole.copyForm(j))
		}
	}
	if filling.Draws > 0 {
		forms = append(forms, Form{})
		if columns != nil {
			columns = append(columns, DrawName(columns))
		}
	}
	writer, err := NewFormWriter(w, name, columns, forms, filling.Copies()*t.Points.Len(), len(forms))
	if err != nil {
		return err
	}
	err = filling.Each(t.Points, func(draw, start int, filled cloud.Cloud) error {
		rows := cloud.New(filled.Len(), len(forms))
		for i := range filled.Len() {
			row := rows.At(i)
			row[len(row)-1] = float64(draw + 1)
			for j, place := range places {
				row[j] = float64(t.origin(start + i))
				if place >= 0 {
					row[j] = filled.At(i)[place]
				}
			}
		}
		return writer.Write(rows)
	})
	if err != nil {
		return err
	}
	return writer.Close()
}

// A splicer copies a text table with some cells replaced.
type splicer struct {
	*Writer
	*transcript
	// next yields the lines after the one of this number.
	next   func() string
	number int
	// drawName is added to the header, unless it is empty. ending is that of the last line that had one.
	drawName, ending string
}

func unchanged(int) string { return "" }

// record returns the next line, with those that a quoted cell runs on to.
func (s *splicer) record() string {
	text := s.next()
	s.number++
	for endsInsideQuotes(strings.TrimRight(text, "\r\n")) {
		more := s.next()
		if more == "" {
			break
		}
		text += more
		s.number++
	}
	s.ending = cmp.Or(text[len(strings.TrimRight(text, "\r\n")):], s.ending)
	return text
}

// skipTo passes the lines before the one of the given number, and copies them if asked.
func (s *splicer) skipTo(number int, copies bool) {
	for s.number+1 < number {
		if s.number+1 == s.header && copies {
			s.buffer = s.appendRow(s.buffer, s.record(), unchanged, s.drawName)
			continue
		}
		text := s.next()
		s.number++
		if copies {
			s.buffer = append(s.buffer, text...)
		}
	}
}

func (t *Table) fillText(writer *Writer, written *transcript, filling Filling) error {
	s := splicer{Writer: writer, transcript: written, ending: "\n"}
	if filling.Draws > 0 {
		s.drawName = DrawName(t.whole.cells.names)
	}
	places := t.places(firstColumns(written.width))
	err := filling.Each(t.Points, func(draw, start int, filled cloud.Cloud) error {
		if start == 0 {
			s.next, s.number = written.lines(), 0
		}
		var extra string
		if filling.Draws > 0 {
			extra = strconv.Itoa(draw + 1)
		}
		for i := range filled.Len() {
			replace := func(column int) string {
				j := places[column]
				if j < 0 || !math.IsNaN(t.Points.At(start + i)[j]) {
					return ""
				}
				cell := filling.Forms[j].cell(filled.At(i)[j], written.separator)
				if written.decimalComma && filling.Forms[j].Text == nil {
					cell = strings.Replace(cell, ".", ",", 1)
				}
				return cell
			}
			s.skipTo(t.line(t.origin(start+i)), draw == 0)
			row := s.record()
			if draw < filling.Copies()-1 && !strings.HasSuffix(row, s.ending) {
				row += s.ending
			}
			s.buffer = s.appendRow(s.buffer, row, replace, extra)
		}
		return s.flush()
	})
	if err != nil {
		return err
	}
	for text := s.next(); text != ""; text = s.next() {
		s.buffer = append(s.buffer, text...)
	}
	return s.Close()
}

// TextBytes is the size of the text that Fill copies from the table's file.
func (t *Table) TextBytes() int {
	if t.whole == nil {
		return 0
	}
	if written := t.whole.cells.written; written != nil {
		return written.text.Len()
	}
	return t.whole.cells.textBytes
}
