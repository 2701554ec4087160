package moreformats

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
)

// mostArrays bounds the headers that are read from one file.
const mostArrays = 10_000

var errTooManyArrays = fmt.Errorf("%w: the limit is %d arrays; stack them into one, with a row for each point",
	pointfile.ErrTooLarge, mostArrays)

// An array is one of a file's, which may hold several.
type array struct {
	pointfile.ArrayHeader
	name string
	// isPoint says that the arrays beside it only describe its rows.
	isPoint bool
	// open gives the bytes of its values.
	open func() (io.Reader, error)
}

func (a array) isMatrix() bool { return len(a.Shape) > 1 && product(a.Shape[1:]) > 1 }

func readNPZ(archive *zip.Reader, options pointfile.Options) (*pointfile.Table, error) {
	if len(archive.File) > mostArrays {
		return nil, errTooManyArrays
	}
	var arrays []array
	room := newBudget(options.MaxBytes)
	for _, file := range archive.File {
		// Package zip fails where an entry is longer than it declares. Closing one frees nothing but memory.
		open := func() (pointfile.ArrayHeader, io.Reader, error) {
			in, err := file.Open()
			if err != nil {
				return pointfile.ArrayHeader{}, nil, damaged(".npz file", err)
			}
			header, err := pointfile.ReadNPYHeader(in)
			return header, in, err
		}
		header, _, err := open()
		if err != nil {
			return nil, err
		}
		arrays = append(arrays, array{ArrayHeader: header, name: strings.TrimSuffix(file.Name, ".npy"), open: func() (io.Reader, error) {
			if err := room.spend(file.UncompressedSize64); err != nil {
				return nil, err
			}
			_, in, err := open()
			return in, err
		}})
	}
	if slices.ContainsFunc(arrays, func(a array) bool { return a.name == "format" && len(a.Shape) == 0 }) &&
		slices.ContainsFunc(arrays, func(a array) bool { return a.name == "shape" }) {
		return nil, errors.New(`this is a sparse matrix of SciPy; ` +
			`convert it with numpy.save("points.npy", scipy.sparse.load_npz(FILE).toarray())`)
	}
	return readChosen("npz", arrays, options)
}

// readChosen reads those of a file's arrays that hold its points, and names the others.
func readChosen(format string, arrays []array, options pointfile.Options) (*pointfile.Table, error) {
	chosen, err := choose(arrays, options)
	if err != nil {
		return nil, err
	}
	if len(chosen) == 1 && len(options.Columns) == 1 && strings.EqualFold(options.Columns[0], chosen[0].name) {
		options.Columns = nil
	}
	table, err := readArrays(format, chosen, options)
	if err != nil {
		return nil, err
	}
	for _, a := range arrays {
		if !slices.ContainsFunc(chosen, func(other array) bool { return other.name == a.name }) {
			table.LeaveOut("array "+a.name, fmt.Sprint("of shape ", a.Shape))
		}
	}
	return table, nil
}

// choose takes the arrays that the options name. Otherwise it takes the only matrix, or else the longest array,
// and with it the vectors of its length.
func choose(arrays []array, options pointfile.Options) ([]array, error) {
	isNamed := func(a array) bool {
		return slices.ContainsFunc(options.Columns, func(name string) bool { return strings.EqualFold(name, a.name) })
	}
	arrays = filter(arrays, func(a array) bool { return len(a.Shape) > 0 })
	if named := filter(arrays, isNamed); named != nil {
		return filter(arrays, func(a array) bool { return isNamed(a) || a.name == options.Group }), nil
	}
	if arrays == nil {
		return nil, errors.New("the file holds no array with a row for each point")
	}
	matrices := filter(arrays, array.isMatrix)
	if len(matrices) > 1 {
		var names []string
		for _, a := range matrices[:min(len(matrices), 10)] {
			names = append(names, fmt.Sprintf("%.60q of shape %v", a.name, a.Shape))
		}
		return nil, fmt.Errorf("%d arrays could be the points, such as %s; pick one by its name with --columns",
			len(matrices), strings.Join(names, ", "))
	}
	main := slices.MaxFunc(arrays, func(a, b array) int { return cmp.Compare(a.Shape[0], b.Shape[0]) })
	if matrices != nil {
		main = matrices[0]
	}
	// Images keep their shape only where they are read alone.
	if len(main.Shape) > 2 {
		return []array{main}, nil
	}
	chosen := filter(arrays, func(a array) bool {
		return a.Shape[0] == main.Shape[0] && (a.name == main.name || !strings.Contains(a.Type, "O"))
	})
	for i := range chosen {
		chosen[i].isPoint = chosen[i].isMatrix()
	}
	return chosen, nil
}

func filter(arrays []array, keeps func(array) bool) (kept []array) {
	for _, a := range arrays {
		if keeps(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

// readArrays sets arrays side by side. One array of numbers is read as a .npy file is.
func readArrays(format string, arrays []array, options pointfile.Options) (*pointfile.Table, error) {
	if a := arrays[0]; len(arrays) == 1 && (a.Decoder() != nil || len(a.Shape) == 0 || strings.ContainsAny(a.Type, "cf") && a.Type[0] != '[') {
		in, err := a.open()
		if err != nil {
			return nil, err
		}
		table, err := a.Read(in, format, options)
		if err != nil {
			return nil, err
		}
		if err := atEnd(in); err != nil {
			return nil, damaged(format+" file", err)
		}
		return table, nil
	}
	rows := arrays[0].Shape[0]
	var fields []pointfile.Field
	layouts := make([][]member, len(arrays))
	for i, a := range arrays {
		if a.Shape[0] != rows {
			return nil, fmt.Errorf("array %.60q has %d rows, and %.60q has %d; pick arrays of one length", arrays[0].name, rows, a.name, a.Shape[0])
		}
		members, err := a.members()
		if err != nil {
			return nil, err
		}
		for _, m := range members {
			fields = append(fields, m.Field)
		}
		layouts[i] = members
	}
	grid, err := pointfile.NewGrid(format, fields, rows, options)
	if err != nil {
		return nil, err
	}
	column := 0
	for i, a := range arrays {
		column, err = a.fill(grid, column, layouts[i])
		if err != nil {
			return nil, err
		}
	}
	return grid.Table()
}

// fill sets the array's columns, from the first on, and returns the column after them.
func (a array) fill(grid *pointfile.Grid, first int, members []member) (next int, _ error) {
	rows, recordBytes := a.Shape[0], 0
	for _, m := range members {
		recordBytes += m.size * m.count
		if recordBytes > mostRecordBytes {
			return 0, fmt.Errorf("%w: a row of the array is longer than %d bytes", pointfile.ErrTooLarge, mostRecordBytes)
		}
	}
	if a.Fortran && len(a.Shape) > 2 {
		return 0, fmt.Errorf("array %.60q is in Fortran order; save numpy.ascontiguousarray of it", a.name)
	}
	in, err := a.open()
	if err != nil {
		return 0, err
	}
	data, err := io.ReadAll(in)
	if err == nil && len(data) != rows*recordBytes {
		err = fmt.Errorf("%d bytes in place of %d", len(data), rows*recordBytes)
	}
	if err != nil {
		return 0, damaged("array", err)
	}
	for _, m := range members {
		rowStep, valueStep := recordBytes, m.size
		if a.Fortran && len(a.Shape) > 1 {
			rowStep, valueStep = m.size, rows*m.size
		}
		err := m.setAll(grid, first, rows, func(row, i int) []byte { return data[row*rowStep+i*valueStep:] })
		if err != nil {
			return 0, err
		}
		first, data = first+m.Width, data[min(m.size*m.count, len(data)):]
	}
	return first, nil
}
