package serve

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/pointfile"
	_ "github.com/tubular/tubular/geometry/pointfile/moreformats" // Uploads may be Parquet, xlsx and the like.
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// An Upload is points as they were sent: a JSON list of rows, or a file.
type Upload struct {
	contents []byte
	isFile   bool
}

// UnmarshalJSON keeps the text, to be read under the server's limits.
func (u *Upload) UnmarshalJSON(text []byte) error {
	if *u = (Upload{}); string(text) != "null" {
		u.contents = bytes.Clone(text)
	}
	return nil
}

func (u Upload) given() bool { return u.isFile || u.contents != nil }

// read gives the points of the field called name. columns picks them from a file. The answer has a row for
// each, so none may have a gap.
func (c *call) read(u Upload, name, columns string) (*pointfile.Table, error) {
	return c.readWith(u, name, columns, pointfile.Options{})
}

// readToMeasure is read without the rows that have gaps, which a header counts.
func (c *call) readToMeasure(u Upload, name, columns string) (*pointfile.Table, error) {
	table, err := c.readWith(u, name, columns, pointfile.Options{SkipGaps: true, Faces: true})
	if err == nil && table.GapRows > 0 {
		c.setHeader(gapRowsHeader, strconv.Itoa(table.GapRows))
	}
	return table, err
}

// readWith adds the columns and the server's limits to the options.
func (c *call) readWith(u Upload, name, columns string, options pointfile.Options) (table *pointfile.Table, err error) {
	limits := c.limits
	options.Columns = splitNames(columns)
	options.MaxBytes, options.MaxPoints, options.MaxValues = limits.FileBytes, limits.Points, limits.Values
	code := "invalid_file"
	switch {
	case u.isFile:
		table, err = pointfile.Read(bytes.NewReader(u.contents), options)
	case columns != "":
		return nil, invalid("columns", "columns picks from a file, and %s is a list; leave it out", name)
	default:
		table, code = &pointfile.Table{}, "invalid_value"
		table.Points, err = readRows(u.contents, limits.Sizes)
	}
	switch {
	case errors.Is(err, pointfile.ErrTooLarge):
		return nil, blameClient(err, http.StatusRequestEntityTooLarge, "too_large", name)
	case errors.Is(err, pointfile.ErrNoSuchColumn):
		return nil, blameClient(err, http.StatusBadRequest, "invalid_value", "columns")
	case err != nil:
		return nil, blameClient(err, http.StatusBadRequest, code, name)
	case table.Points.Dim > limits.Columns && (c.model == nil || table.Points.Dim != c.model.Info().Dimension):
		return nil, refuse(http.StatusRequestEntityTooLarge, "too_large", name, "the points have %d columns, and the limit is %d; use the command", table.Points.Dim, limits.Columns)
	}
	return table, nil
}

func splitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// readRows reads valid JSON that should be a list of equally long lists of numbers.
func readRows(text []byte, limits Sizes) (rows cloud.Cloud, _ error) {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text))
	next := func(kind jsontext.Kind) bool {
		if tokens.PeekKind() != kind {
			return false
		}
		_, err := tokens.ReadToken()
		return err == nil
	}
	if !next('[') || next(']') {
		return rows, errors.New("the points must be a list of one or more rows, such as [[1, 2], [3, 4]]")
	}
	for n := 1; !next(']'); n++ {
		opened := next('[')
		for opened && tokens.PeekKind() == '0' {
			digits, _ := tokens.ReadValue()
			value, err := strconv.ParseFloat(string(digits), 64)
			if err != nil {
				return rows, fmt.Errorf("row %d holds a number that is too large; remove it", n)
			}
			if rows.Coords = append(rows.Coords, value); len(rows.Coords) > limits.Values || n > limits.Points {
				return rows, fmt.Errorf("%w: the limits are %d points and %d numbers", pointfile.ErrTooLarge, limits.Points, limits.Values)
			}
		}
		if n == 1 {
			rows.Dim = len(rows.Coords)
		}
		if !opened || !next(']') || rows.Dim == 0 || len(rows.Coords) != n*rows.Dim {
			return rows, fmt.Errorf("row %d is not a list of numbers as long as the others; send rows such as [[1, 2], [3, 4]]", n)
		}
	}
	return rows, nil
}

// readFor reads rows in a model's columns. It also gives them as points of its space.
func (c *call) readFor(m models.Model, u Upload, columns string) (rows, points cloud.Cloud, err error) {
	if size := m.Schema().Image; size != nil && imagefile.Is(u.contents) {
		rows, err = c.readImage(u.contents, *size)
		return rows, rows, err
	}
	if m.Schema().Types != nil {
		table, err := c.readWithGaps(u, columns, false)
		if err != nil {
			return rows, points, err
		}
		return table.Points, table.Points, nil
	}
	table, err := c.read(u, "points", columns)
	if err != nil {
		return rows, points, err
	}
	if points, _, err = m.Schema().Match(table, "the request"); err != nil {
		return rows, points, blameClient(err, http.StatusBadRequest, "invalid_value", "points")
	}
	c.nameColumns(table)
	return table.Points, points, nil
}

// nameColumns says which columns of a file became the coordinates, in their order.
func (c *call) nameColumns(table *pointfile.Table) {
	// A proxy may refuse a long header.
	const mostNamed = 100
	if len(table.Sources) == 0 || len(table.Sources) > mostNamed {
		return
	}
	numbers := make([]string, len(table.Sources))
	for j, source := range table.Sources {
		numbers[j] = strconv.Itoa(source + 1)
	}
	c.setHeader(columnsHeader, strings.Join(numbers, ","))
}

func (c *call) readImage(file []byte, size schema.Image) (row cloud.Cloud, err error) {
	pixels, err := imagefile.Pixels(file)
	if err == nil && pixels > c.limits.Pixels {
		return row, refuse(http.StatusRequestEntityTooLarge, "too_large", "points", "the image has %d pixels, and the limit is %d; shrink it", pixels, c.limits.Pixels)
	} else if err == nil {
		row, err = imagefile.Decode(file, size)
	}
	if err != nil {
		return row, refuse(http.StatusBadRequest, "invalid_file", "points", "cannot read the image (%v); send it whole, as curl --data-binary @FILE does", err)
	}
	return row, nil
}

// onLatentSpace takes the rows of the field called name as latent points.
func (c *call) onLatentSpace(rows cloud.Cloud, name string) (cloud.Cloud, error) {
	latent := c.coder().Design().Space
	if rows.Dim != latent.Width() {
		return rows, invalid(name, "a point of %s has %d numbers, not %d; send one that encode or interpolate gave", latent, latent.Width(), rows.Dim)
	}
	points, err := space.Units{Space: latent}.Points(rows)
	if err != nil {
		return points, blameClient(err, http.StatusBadRequest, "invalid_value", name)
	}
	return points, nil
}
