package pointfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
)

// Fields are named values at each point of a cloud.
type Fields struct {
	Points cloud.Cloud
	// Axes names the coordinates, or is nil.
	Axes []string
	// Values has a row for each point, and a column for each of the Names, which are single words.
	Names  []string
	Values cloud.Cloud
}

// IsPLY reports a name that ends in .ply, or .ply.gz.
func IsPLY(name string) bool {
	extension, _ := splitExtension(name)
	return extension == ".ply"
}

// CheckFieldsName is CheckName for so many fields at points of dimension dim, which is 0 if it is not known yet.
func CheckFieldsName(name string, fields, dim int) error {
	if IsPLY(name) && dim <= 3 {
		return nil
	}
	if IsPLY(name) {
		return CheckName(name, dim)
	}
	return CheckName(name, fields+dim)
}

// Write writes a file in the format of name's extension. A table has the values, and then the coordinates.
//
// A PLY file has x, y and z as doubles, so that map coordinates keep their digits. CloudCompare loads each property
// named scalar_NAME as the scalar field NAME. MeshLab colours by the property quality, which repeats the first field.
func (f Fields) Write(w io.Writer, name string) error {
	if err := CheckFieldsName(name, len(f.Names), f.Points.Dim); err != nil {
		return err
	}
	writer, err := f.newWriter(w, name)
	if err != nil {
		return err
	}
	row := cloud.New(1, writer.dim)
	for i := range f.Points.Len() {
		copy(row.Coords[copy(row.Coords, f.Values.At(i)):], f.Points.At(i))
		if err := writer.Write(row); err != nil {
			return err
		}
	}
	return writer.Close()
}

func (f Fields) newWriter(w io.Writer, name string) (*Writer, error) {
	fields := len(f.Names)
	if !IsPLY(name) {
		columns := slices.Concat(f.Names, f.Axes)
		for axis := len(f.Axes); axis < f.Points.Dim; axis++ {
			columns = append(columns, "x"+strconv.Itoa(axis+1))
		}
		return NewWriter(w, name, columns, f.Points.Len(), len(columns))
	}
	_, zipped := splitExtension(name)
	writer := newWriter(w, zipped)
	writer.rows, writer.dim = f.Points.Len(), fields+3
	properties := "property float quality\nproperty float scalar_" + strings.Join(f.Names, "\nproperty float scalar_") + "\n"
	writer.buffer = fmt.Appendf(writer.buffer, plyHeaderText, writer.rows, properties)
	writer.template.appendPoint = func(buffer []byte, _ int, row []float64) []byte {
		buffer = appendSingle(appendDoubles(buffer, 0, row[fields:]), row[0])
		for _, value := range row[:fields] {
			buffer = appendSingle(buffer, value)
		}
		return buffer
	}
	return writer, nil
}

func appendSingle(buffer []byte, value float64) []byte {
	return binary.LittleEndian.AppendUint32(buffer, math.Float32bits(float32(value)))
}
