//go:build !js

package moreformats

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/tubular/tubular/geometry/pointfile"
)

const parquetFormat = "Parquet file"

// parquetReader reads one column at a time, so that only a page of the file is in memory beside the table.
type parquetReader struct {
	*parquet.File
	contents *io.SectionReader
	options  pointfile.Options
	room     *budget
	rows     int
	buffer   []parquet.Value
}

// A leaf is one of the file's columns, which may hold a list in each row.
type leaf struct {
	pointfile.Field
	column *parquet.Column
	// isChecked says that its pages are within the limits.
	isChecked bool
}

func readParquet(in *bufio.Reader, options pointfile.Options) (*pointfile.Table, error) {
	contents, err := pointfile.Whole(in, options)
	if err != nil {
		return nil, err
	}
	return guarded(parquetFormat, func() (*pointfile.Table, error) {
		file, err := parquet.OpenFile(contents, contents.Size(),
			parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs()...))
		if err != nil {
			return nil, damaged(parquetFormat, err)
		}
		r := parquetReader{File: file, contents: contents, options: options, room: newBudget(options.MaxBytes)}
		r.buffer = make([]parquet.Value, 1024)
		return r.read()
	})
}

func (r *parquetReader) read() (*pointfile.Table, error) {
	if r.NumRows() < 0 {
		return nil, damaged(parquetFormat, errors.New("a negative number of rows"))
	}
	r.rows = int(r.NumRows())
	// The lists' lengths are yet to be found, which takes reading them.
	if err := r.options.Admit(r.rows, 1); err != nil {
		return nil, err
	}
	var leaves []*leaf
	for _, column := range r.Root().Columns() {
		leaves = appendLeaves(leaves, column, column.Name())
	}
	fields := make([]pointfile.Field, len(leaves))
	for i, l := range leaves {
		if err := r.measure(l); err != nil {
			return nil, err
		}
		fields[i] = l.Field
	}
	grid, err := pointfile.NewGrid("parquet", fields, r.rows, r.options)
	if err != nil {
		return nil, err
	}
	first := 0
	for _, l := range leaves {
		if grid.Wants(first, l.Width) {
			if err := r.fill(grid, first, l); err != nil {
				return nil, err
			}
		}
		first += l.Width
	}
	return grid.Table()
}

// appendLeaves names the members of a struct as in position.x. A list is a repeated column, or a group round one.
func appendLeaves(leaves []*leaf, column *parquet.Column, name string) []*leaf {
	children := column.Columns()
	isList := column.Repeated() || len(children) == 1 && children[0].Repeated()
	if !isList && !column.Leaf() {
		for _, child := range children {
			leaves = appendLeaves(leaves, child, name+"."+child.Name())
		}
		return leaves
	}
	for len(column.Columns()) == 1 {
		column = column.Columns()[0]
	}
	l := &leaf{Field: pointfile.Field{Name: name, IsList: isList}, column: column}
	switch {
	case isList && (!column.Leaf() || column.MaxRepetitionLevel() > 1 || !holdsNumbers(column)):
		l.Reason = "no list of numbers"
	case newSetter(column, isList, "") == nil:
		l.Reason = "binary data"
	default:
		l.Width = 1
	}
	return append(leaves, l)
}

var errEnough = errors.New("enough values were seen")

// measure finds a list's length. Lists of fractions take that of the first, and must all have it. Those of whole
// numbers are as likely to be tokens or tags, and are left out where their lengths differ.
func (r *parquetReader) measure(l *leaf) error {
	if !l.IsList || l.Width == 0 {
		return nil
	}
	l.Width = 0
	err := r.eachRow(l, func(_ int, list []parquet.Value) error {
		switch {
		case isAbsent(list):
		case l.Width > 0 && len(list) != l.Width:
			l.Width, l.Reason = 0, "lists of unlike lengths"
			return errEnough
		case holdsFractions(l.column):
			l.Width = len(list)
			return errEnough
		default:
			l.Width = len(list)
		}
		return nil
	})
	if l.Width == 0 && l.Reason == "" {
		l.Reason = pointfile.Empty
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// isAbsent holds for a null list and for an empty one.
func isAbsent(list []parquet.Value) bool { return len(list) == 1 && list[0].IsNull() }

// fill sets the leaf's columns, from the first on.
func (r *parquetReader) fill(grid *pointfile.Grid, first int, l *leaf) error {
	layout, err := r.timeLayout(l)
	if err != nil {
		return err
	}
	set := newSetter(l.column, l.IsList, layout)
	return r.eachRow(l, func(row int, list []parquet.Value) error {
		if len(list) != l.Width && !isAbsent(list) {
			return fmt.Errorf("point %d, column %.60q: the list has %d numbers where the first has %d; make the lists equally long, "+
				"or pick other columns with --columns", row+1, l.Name, len(list), l.Width)
		}
		for i := range l.Width {
			if i >= len(list) || list[i].IsNull() {
				grid.SetGap(row, first+i)
			} else if err := set(grid, row, first+i, list[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// timeLayout is empty unless the column holds times.
func (r *parquetReader) timeLayout(l *leaf) (string, error) {
	moment, style := newTimeReader(l.column)
	if moment == nil {
		return "", nil
	}
	err := r.eachRow(l, func(_ int, list []parquet.Value) error {
		if !list[0].IsNull() {
			style.see(moment(list[0]))
		}
		return nil
	})
	return style.layout(), err
}

// eachRow visits the values of each row in turn: one, unless the column holds lists. It fails unless the
// column has as many rows as the file.
func (r *parquetReader) eachRow(l *leaf, visit func(row int, list []parquet.Value) error) error {
	row := 0
	emit := func(list []parquet.Value) error {
		if row == r.rows {
			return damaged(parquetFormat, fmt.Errorf("column %s has too many rows", l.Name))
		}
		row++
		return visit(row-1, list)
	}
	// A list is a copy, as it may run over several pages.
	var list []parquet.Value
	err := r.eachBatch(l, func(values []parquet.Value) (err error) {
		for i := 0; i < len(values) && err == nil; i++ {
			switch {
			case !l.IsList:
				err = emit(values[i : i+1])
			case len(list) > pointfile.MaxColumns:
				err = r.options.Admit(1, len(list))
			case values[i].RepetitionLevel() == 0 && len(list) > 0:
				err = emit(list)
				list = append(list[:0], values[i].Clone())
			default:
				list = append(list, values[i].Clone())
			}
		}
		return err
	})
	if err == nil && len(list) > 0 {
		err = emit(list)
	}
	if err == nil && row < r.rows {
		return damaged(parquetFormat, fmt.Errorf("column %s has too few rows", l.Name))
	}
	return err
}

func (r *parquetReader) eachBatch(l *leaf, visit func([]parquet.Value) error) error {
	if !l.isChecked {
		if err := r.checkPages(l.column); err != nil {
			return err
		}
		l.isChecked = true
	}
	pages := l.column.Pages()
	defer pages.Close()
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(parquetFormat, err)
		}
		err = r.visitPage(page, visit)
		parquet.Release(page)
		if err != nil {
			return err
		}
	}
}

func (r *parquetReader) visitPage(page parquet.Page, visit func([]parquet.Value) error) error {
	for values := page.Values(); ; {
		n, readErr := values.ReadValues(r.buffer)
		if err := visit(r.buffer[:n]); err != nil || errors.Is(readErr, io.EOF) {
			return err
		}
		if readErr != nil || n == 0 {
			return damaged(parquetFormat, errors.Join(readErr, io.ErrNoProgress))
		}
	}
}
