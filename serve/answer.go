package serve

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// An answer is a result in each format that its route offers.
type answer struct {
	json any
	// endsInTable says that json's last field is an empty list, which stands for the table's rows.
	endsInTable bool
	table       table
	png         func() ([]byte, error)
	ndjson      func() error
	// csv, unless nil, takes the place of the table's.
	csv func() error
}

// A table is rows of numbers, which need not be in memory all at once.
type table struct {
	columns []string
	// forms is nil, or says which columns are labels and dates.
	forms     []pointfile.Form
	rows, dim int
	// single says that the numbers came from a network unchanged, so that float32's digits say all.
	single  bool
	produce func(emit func(cloud.Cloud) error) error
}

func tableOf(columns []string, rows cloud.Cloud) table {
	return table{columns: columns, rows: rows.Len(), dim: rows.Dim, produce: func(emit func(cloud.Cloud) error) error { return emit(rows) }}
}

// sideBySide is the table of clouds that have the same number of rows.
func sideBySide(columns []string, parts ...cloud.Cloud) table {
	t := table{columns: columns, rows: parts[0].Len(), dim: len(columns)}
	t.produce = func(emit func(cloud.Cloud) error) error {
		rows := cloud.Cloud{Dim: t.dim, Coords: make([]float64, 0, t.rows*t.dim)}
		for i := range t.rows {
			for _, part := range parts {
				rows.Coords = append(rows.Coords, part.At(i)...)
			}
		}
		return emit(rows)
	}
	return t
}

func (t table) collect() (cloud.Cloud, error) {
	all := cloud.Cloud{Dim: t.dim, Coords: make([]float64, 0, t.rows*t.dim)}
	err := t.produce(func(batch cloud.Cloud) error { all.Coords = append(all.Coords, batch.Coords...); return nil })
	return all, err
}

// numbered returns the names, or if there are none, prefix1 to prefixN.
func numbered(names []string, prefix string, n int) []string {
	names = slices.Clone(names)
	for len(names) < n {
		names = append(names, prefix+strconv.Itoa(len(names)+1))
	}
	return names
}

var errNotFinite = errors.New("the answer is not finite; look for extreme values in the request")

func checkFinite(values []float64) error {
	if slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }) {
		return errNotFinite
	}
	return nil
}

func (a answer) write(ctx context.Context, o *outlet) (err error) {
	switch o.format {
	case asPNG:
		o.buffer, err = a.png()
		return err
	case asNDJSON:
		return a.ndjson()
	case asCSV:
		if a.csv != nil {
			return a.csv()
		}
		return a.table.writeFile(ctx, o, ".csv")
	case asGeoJSON:
		return a.table.writeFile(ctx, o, ".geojson")
	case asNPY:
		return a.table.writeFile(ctx, o, ".npy")
	}
	if a.endsInTable {
		return a.table.writeInside(ctx, o, a.json)
	}
	return o.writeJSON(a.json)
}

// writeJSON adds one line.
func (o *outlet) writeJSON(value any) error {
	line, err := json.Marshal(value)
	if _, unsupported := errors.AsType[*json.UnsupportedValueError](err); unsupported {
		return errNotFinite
	}
	o.buffer = append(append(o.buffer, line...), '\n')
	return err
}

// writeInside writes an object whose last field is an empty list, with the table's rows in that list.
func (t table) writeInside(ctx context.Context, o *outlet, object any) error {
	const end = "]}\n"
	if err := o.writeJSON(object); err != nil {
		return err
	}
	o.buffer = o.buffer[:len(o.buffer)-len(end)]
	bits, opening := 64, "["
	if t.single {
		bits = 32
	}
	err := t.produce(func(batch cloud.Cloud) error {
		if err := checkFinite(batch.Coords); err != nil {
			return err
		}
		for i := range batch.Len() {
			o.buffer, opening = append(o.buffer, opening...), ",["
			for j, value := range batch.At(i) {
				if t.forms != nil {
					o.buffer = append(t.forms[j].AppendJSON(o.buffer, value), ',')
				} else {
					o.buffer = append(strconv.AppendFloat(o.buffer, value, 'g', -1, bits), ',')
				}
			}
			o.buffer[len(o.buffer)-1] = ']'
			// A record of a stream goes out whole, so that an error record can always follow.
			if o.format != asNDJSON {
				if err := o.spill(ctx); err != nil {
					return err
				}
			}
		}
		return nil
	})
	o.buffer = append(o.buffer, end...)
	return err
}

type writerFunc func([]byte) error

func (write writerFunc) Write(p []byte) (int, error) { return len(p), write(p) }

func (o *outlet) writer(ctx context.Context) writerFunc {
	return func(p []byte) error { o.buffer = append(o.buffer, p...); return o.spill(ctx) }
}

func (t table) writeFile(ctx context.Context, o *outlet, extension string) error {
	file, err := pointfile.NewFormWriter(o.writer(ctx), extension, t.columns, t.forms, t.rows, t.dim)
	if err != nil {
		return err
	}
	err = t.produce(func(batch cloud.Cloud) error {
		if err := checkFinite(batch.Coords); err != nil {
			return err
		}
		return file.Write(batch)
	})
	if err != nil {
		return err
	}
	return file.Close()
}
