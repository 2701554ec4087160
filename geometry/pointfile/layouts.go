package pointfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// A layout is one way to write points.
type layout struct {
	start func(columns []string, rows, dim int) template
	// open takes the place of start in a registered format.
	open func(w io.Writer, columns []string, forms []Form, dim int) Encoder
	// dim is the only dimension that it holds, or 0 for any.
	dim int
}

// A template is how one file is written.
type template struct {
	header, footer string
	appendPoint    func(buffer []byte, row int, point []float64) []byte
}

func tableLayout(headerMark string, separator byte) layout {
	return layout{start: func(columns []string, _, _ int) template {
		table := template{appendPoint: textRows("", separator)}
		if len(columns) > 0 {
			cells := make([]string, len(columns))
			for i, name := range columns {
				cells[i] = headerCell(name)
			}
			table.header = headerMark + strings.Join(cells, string(separator)) + "\n"
		}
		return table
	}}
}

// headerCell keeps a name one cell of plain text, on one line.
func headerCell(name string) string {
	if name = strings.TrimSpace(printable(name)); needsGuard(name) {
		name = "'" + name
	}
	if name == "" || strings.ContainsAny(name, separators+`"#%/[{`) {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

func textRows(prefix string, separator byte) func([]byte, int, []float64) []byte {
	return func(buffer []byte, row int, point []float64) []byte {
		buffer = append(buffer, prefix...)
		for _, value := range point {
			buffer = append(appendNumber(buffer, row, value), separator)
		}
		buffer[len(buffer)-1] = '\n'
		return buffer
	}
}

func appendNumber(buffer []byte, row int, value float64) []byte {
	buffer = strconv.AppendFloat(buffer, value, 'g', -1, 64)
	// A bare 0, 1, 2 would read as a header along the first row, and as an index down the first column.
	if row == 0 && value == math.Trunc(value) && math.Abs(value) < MaxColumns {
		buffer = append(buffer, ".0"...)
	}
	return buffer
}

func jsonLayout([]string, int, int) template {
	return template{header: "[", footer: "\n]\n", appendPoint: func(buffer []byte, row int, point []float64) []byte {
		if row > 0 {
			buffer = append(buffer, ',')
		}
		buffer = append(buffer, "\n["...)
		for _, value := range point {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				buffer = append(buffer, "null,"...)
			} else {
				buffer = append(appendNumber(buffer, row, value), ',')
			}
		}
		buffer[len(buffer)-1] = ']'
		return buffer
	}}
}

const npyMagic = "\x93NUMPY"

func npyLayout(_ []string, rows, dim int) template {
	// Version 1.0, with the header padded so that the data starts at byte 128.
	const headerBytes = 118
	description := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", rows, dim)
	header := fmt.Sprintf("%s\x01\x00%c\x00%-*s\n", npyMagic, headerBytes, headerBytes-1, description)
	return template{header: header, appendPoint: appendDoubles}
}

// plyHeaderText takes the number of points, and the lines of any further properties.
const plyHeaderText = "ply\nformat binary_little_endian 1.0\nelement vertex %d\n" +
	"property double x\nproperty double y\nproperty double z\n%send_header\n"

func plyLayout(_ []string, rows, _ int) template {
	return template{header: fmt.Sprintf(plyHeaderText, rows, ""), appendPoint: appendDoubles}
}

func appendDoubles(buffer []byte, _ int, point []float64) []byte {
	for _, value := range point {
		buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(value))
	}
	return buffer
}

func offLayout(_ []string, rows, dim int) template {
	keyword := "OFF"
	if dim != 3 {
		keyword = fmt.Sprint("nOFF\n", dim)
	}
	return template{header: fmt.Sprintf("%s\n%d 0 0\n", keyword, rows), appendPoint: textRows("", ' ')}
}

func objLayout([]string, int, int) template {
	return template{appendPoint: textRows("v ", ' ')}
}
