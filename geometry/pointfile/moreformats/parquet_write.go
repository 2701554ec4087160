//go:build !js

package moreformats

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

const (
	// groupValues is the size of a row group, which is held in memory until it is written.
	groupValues = 1 << 22
	// batchValues are converted at a time.
	batchValues = 1 << 16
)

// A typedColumn is a column's type in the file, and the way from a number to its value, which is null for a gap.
type typedColumn struct {
	parquet.Node
	name  string
	value func(float64) parquet.Value
}

func (c typedColumn) Name() string { return c.name }

// Value serves rows that are Go values, which are never written here.
func (typedColumn) Value(reflect.Value) reflect.Value { return reflect.Value{} }

// orderedGroup keeps the columns in their order, where a parquet.Group would sort them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type parquetWriter struct {
	*parquet.Writer
	columns []typedColumn
	values  []parquet.Value
	rows    []parquet.Row
}

// newParquetWriter numbers the columns from 0 if they have no names, as pandas does.
func newParquetWriter(w io.Writer, names []string, forms []pointfile.Form, dim int) pointfile.Encoder {
	writer := &parquetWriter{}
	root := orderedGroup{Group: parquet.Group{}}
	for j := range dim {
		var form pointfile.Form
		if forms != nil {
			form = forms[j]
		}
		column := typeColumn(form)
		column.Node, column.name = parquet.Optional(column.Node), strconv.Itoa(j)
		if len(names) > 0 && names[j] != "" {
			column.name = names[j]
		}
		for root.Group[column.name] != nil {
			column.name = fmt.Sprint(column.name, "_", j+1)
		}
		root.Group[column.name] = column.Node
		root.fields, writer.columns = append(root.fields, column), append(writer.columns, column)
	}
	// Each column has a page's buffer from the start.
	pageBytes := min(parquet.DefaultPageBufferSize, 8*groupValues/dim)
	writer.Writer = parquet.NewWriter(w, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(int64(groupValues/dim)), parquet.PageBufferSize(pageBytes))
	return writer
}

func (w *parquetWriter) Write(points cloud.Cloud) error {
	dim := len(w.columns)
	for coords := points.Coords; len(coords) > 0; {
		batch := coords[:min(len(coords), (1+batchValues/dim)*dim)]
		coords, w.values, w.rows = coords[len(batch):], w.values[:0], w.rows[:0]
		for at, number := range batch {
			var value parquet.Value
			if !math.IsNaN(number) {
				value = w.columns[at%dim].value(number)
			}
			definition := 1
			if value.IsNull() {
				definition = 0
			}
			w.values = append(w.values, value.Level(0, definition, at%dim))
		}
		for at := 0; at < len(batch); at += dim {
			w.rows = append(w.rows, w.values[at:at+dim])
		}
		if _, err := w.WriteRows(w.rows); err != nil {
			return err
		}
	}
	return nil
}

// typeColumn picks the type that pandas would give the column's text.
func typeColumn(form pointfile.Form) typedColumn {
	hasDate, hasZone := strings.Contains(form.Layout, "06"), strings.Contains(form.Layout, "07") || strings.HasSuffix(form.Layout, "UTC")
	switch {
	case hasDate:
		return typedColumn{Node: parquet.TimestampAdjusted(parquet.Microsecond, hasZone), value: func(seconds float64) parquet.Value {
			return parquet.Int64Value(int64(math.Round(seconds * 1e6)))
		}}
	case form.Text != nil:
		return typeTexts(form)
	case form.Whole:
		return typedColumn{Node: parquet.Int(64), value: func(value float64) parquet.Value {
			return parquet.Int64Value(int64(math.Round(value)))
		}}
	}
	return typedColumn{Node: parquet.Leaf(parquet.DoubleType), value: parquet.DoubleValue}
}

// A textType is a type that some texts can be held in without loss.
type textType struct {
	node  parquet.Node
	parse func(text string) (_ parquet.Value, ok bool)
}

func textTypes() []textType {
	timestamp := func(layout string) func(string) (parquet.Value, bool) {
		return func(text string) (parquet.Value, bool) {
			moment, err := time.Parse(layout, text)
			return parquet.Int64Value(moment.UnixMicro()), err == nil && moment.Nanosecond()%1e3 == 0
		}
	}
	return []textType{
		{parquet.Int(64), func(text string) (parquet.Value, bool) {
			value, err := strconv.ParseInt(text, 10, 64)
			return parquet.Int64Value(value), err == nil && strconv.FormatInt(value, 10) == text
		}},
		{parquet.Leaf(parquet.DoubleType), func(text string) (parquet.Value, bool) {
			value, err := strconv.ParseFloat(text, 64)
			return parquet.DoubleValue(value), err == nil && pointfile.NumberText(value) == text
		}},
		{parquet.Leaf(parquet.BooleanType), func(text string) (parquet.Value, bool) {
			return parquet.BooleanValue(strings.EqualFold(text, "true")), strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
		}},
		{parquet.TimestampAdjusted(parquet.Microsecond, false), timestamp(time.DateOnly)},
		{parquet.TimestampAdjusted(parquet.Microsecond, false), timestamp(time.DateTime)},
		{parquet.TimestampAdjusted(parquet.Microsecond, true), timestamp(time.DateTime + "-07:00")},
	}
}

// typeTexts takes the first type that holds every one of a form's texts, and else strings.
func typeTexts(form pointfile.Form) typedColumn {
	for _, candidate := range textTypes() {
		if candidate.holdsAll(form) {
			return typedColumn{Node: candidate.node, value: func(index float64) parquet.Value {
				if value, ok := candidate.parse(form.Text(index)); ok {
					return value
				}
				return parquet.NullValue()
			}}
		}
	}
	return typedColumn{Node: parquet.String(), value: func(number float64) parquet.Value {
		if text := form.Text(number); text != "" {
			return parquet.ByteArrayValue([]byte(text))
		}
		return parquet.NullValue()
	}}
}

func (t textType) holdsAll(form pointfile.Form) bool {
	for index := range form.Count {
		text := form.Text(float64(index))
		if _, ok := t.parse(text); !ok && !pointfile.IsGap(text) {
			return false
		}
	}
	return form.Count > 0
}
