package pointfile

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
)

// Writer streams a known number of points into a file. Text holds the shortest digits that read
// back as the same float64, so data far from the origin loses nothing.
type Writer struct {
	out      io.Writer
	zipper   io.WriteCloser
	template template
	buffer   []byte
	// encoder, unless nil, writes in place of the template.
	encoder Encoder

	written, rows, dim int
}

// CheckName reports whether NewWriter knows the name's extension, and whether that format holds
// points of dimension dim. A dim of 0 stands for one that is not known yet.
func CheckName(name string, dim int) error {
	extension, zipped := splitExtension(name)
	layout, known := layouts[extension]
	if !known {
		return fmt.Errorf("%s does not end in a known format; use one of %s, with .gz to compress", name, strings.Join(slices.Sorted(maps.Keys(layouts)), ", "))
	}
	if zipped && inPage {
		return fmt.Errorf("%s: the page does not compress files; leave out .gz", name)
	}
	if layout.dim != 0 && dim != 0 && dim != layout.dim {
		return fmt.Errorf("%s: this format holds %d coordinates, not %d; use .csv, .npy or .off", name, layout.dim, dim)
	}
	return nil
}

func splitExtension(name string) (extension string, zipped bool) {
	name, zipped = strings.CutSuffix(strings.ToLower(name), ".gz")
	return path.Ext(name), zipped
}

// Write writes a whole file at once; see NewWriter.
func Write(w io.Writer, name string, columns []string, points cloud.Cloud) error {
	writer, err := NewWriter(w, name, columns, points.Len(), points.Dim)
	if err != nil {
		return err
	}
	if err := writer.Write(points); err != nil {
		return err
	}
	return writer.Close()
}

// NewWriter starts a file of rows points in R^dim, in the format of name's extension. columns is
// nil or names each coordinate; only the tables have a place for names.
func NewWriter(w io.Writer, name string, columns []string, rows, dim int) (*Writer, error) {
	return NewFormWriter(w, name, columns, nil, rows, dim)
}

// NewFormWriter is NewWriter for columns of labels, dates and the like. forms is nil, or has an entry for each.
// With forms, a NaN is written as a gap, and JSON has an object for each row if the columns have names.
func NewFormWriter(w io.Writer, name string, columns []string, forms []Form, rows, dim int) (*Writer, error) {
	if err := CheckName(name, dim); err != nil {
		return nil, err
	}
	if rows < 0 || dim < 1 || (len(columns) > 0 && len(columns) != dim) || (forms != nil && len(forms) != dim) {
		return nil, fmt.Errorf("cannot write %d points of dimension %d under %d column names", rows, dim, len(columns))
	}
	extension, zipped := splitExtension(name)
	if open := layouts[extension].open; open != nil && !inPage {
		writer := newWriter(w, zipped)
		writer.encoder, writer.rows, writer.dim = open(writer.out, columns, forms, dim), rows, dim
		return writer, nil
	}
	chosen, err := templateFor(extension, columns, forms, rows, dim)
	if err != nil {
		return nil, err
	}
	writer := newWriter(w, zipped)
	writer.template, writer.rows, writer.dim = chosen, rows, dim
	writer.buffer = append(writer.buffer, writer.template.header...)
	return writer, nil
}

func templateFor(extension string, columns []string, forms []Form, rows, dim int) (template, error) {
	if extension == geoJSONExtension {
		return geoJSONTemplate(columns, forms)
	}
	chosen := layouts[extension].start(columns, rows, dim)
	if forms != nil {
		chosen.appendPoint = formRows(extension, columns, forms, chosen.appendPoint)
	}
	return chosen, nil
}

func newWriter(w io.Writer, zipped bool) *Writer {
	writer := &Writer{out: w, buffer: make([]byte, 0, 2*bufferBytes)}
	if zipped && !inPage {
		writer.zipper = newZipper(w)
		writer.out = writer.zipper
	}
	return writer
}

// Write adds points to the file.
func (w *Writer) Write(points cloud.Cloud) error {
	if points.Len() > 0 && (points.Dim != w.dim || w.written+points.Len() > w.rows) {
		return fmt.Errorf("%d more points of dimension %d do not fit a file of %d of dimension %d", points.Len(), points.Dim, w.rows, w.dim)
	}
	if !inPage && w.encoder != nil {
		w.written += points.Len()
		return w.encoder.Write(points)
	}
	for i := range points.Len() {
		w.buffer = w.template.appendPoint(w.buffer, w.written, points.At(i))
		w.written++
		if len(w.buffer) >= bufferBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close ends the file, and fails if points are missing. It leaves the underlying writer open.
func (w *Writer) Close() error {
	if w.written != w.rows {
		return fmt.Errorf("only %d of %d points were written", w.written, w.rows)
	}
	if !inPage && w.encoder != nil {
		if err := w.encoder.Close(); err != nil {
			return err
		}
	}
	w.buffer = append(w.buffer, w.template.footer...)
	if err := w.flush(); err != nil || w.zipper == nil {
		return err
	}
	return w.zipper.Close()
}

func (w *Writer) flush() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}
