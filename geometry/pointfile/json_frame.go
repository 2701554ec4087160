package pointfile

import "strings"

// A jsonFrame is an object of objects that all have the same keys, as pandas' to_json writes: a member for each
// column, and in that one for each row.
type jsonFrame struct {
	// isOther says that the object has proved to be something else.
	isOther bool
	names   []string
	// keys are those of the first member.
	keys texts
	// cells holds each value in turn, and ends says where each one's cells end, since it may be a list.
	cells texts
	ends  []uint32
}

// readMember reads one of the inner objects.
func (f *jsonFrame) readMember(j *jsonReader, name string) error {
	depth := j.StackDepth()
	f.names = append(f.names, name)
	_, err := j.ReadToken()
	for i := 0; err == nil && !f.isOther; i++ {
		if j.PeekKind() == '}' {
			f.isOther = i != len(f.keys.ends) || i == 0
			break
		}
		err = f.readValue(j, i)
	}
	if err != nil {
		return err
	}
	return skipJSON(j.Decoder, depth)
}

func (f *jsonFrame) readValue(j *jsonReader, i int) error {
	token, err := j.ReadToken()
	if err != nil {
		return err
	}
	if len(f.names) == 1 {
		f.keys.add(i, token.String())
	}
	isInStep := token.String() == f.keys.at(i)
	token, err = j.ReadToken()
	if err != nil {
		return err
	}
	j.cells = append(j.cells[:0], token.String())
	isFlat := token.Kind() != '{'
	if token.Kind() == '[' {
		j.cells, isFlat, err = j.appendList(j.cells[:0])
	}
	// Under names such as x and y, lists could as well be columns.
	f.isOther = !isInStep || !isFlat || len(j.cells) != 1 && !isDigits(f.keys.at(0))
	for _, cell := range j.cells {
		f.cells.add(len(f.cells.ends), cell)
	}
	f.ends = append(f.ends, uint32(len(f.cells.ends)))
	if err != nil {
		return err
	}
	if max(f.cells.all.Len(), f.keys.all.Len()) > mostTextBytes {
		return tooManyBytes(mostTextBytes)
	}
	return j.options.AdmitValues(int64(max(len(f.cells.ends), len(f.ends))))
}

// addTo hands the frame's rows to the reader. With orient="index", the members are the rows: that shows where they
// are numbered and their keys are not.
func (f *jsonFrame) addTo(j *jsonReader) error {
	if f.isOther || f.names == nil {
		return errJSONForm
	}
	names, rows := f.names, len(f.keys.ends)
	rowStep, columnStep := 1, rows
	if isDigits(names[0]) && !isDigits(f.keys.at(0)) {
		names, rows, rowStep, columnStep = nil, len(names), rows, 1
		for i := range min(rowStep, MaxColumns+1) {
			names = append(names, f.keys.at(i))
		}
	}
	for row := range rows {
		j.cells = j.cells[:0]
		for column, name := range names {
			value, first := row*rowStep+column*columnStep, 0
			if value > 0 {
				first = int(f.ends[value-1])
			}
			width := int(f.ends[value]) - first
			if row == 0 {
				j.fields = append(j.fields, Field{Name: name, Width: width, IsList: width > 1})
			}
			isGap := width == 1 && f.cells.at(first) == "null"
			if width != j.fields[column].Width && !isGap {
				return lengthError(row+1, name, j.fields[column].Width)
			}
			for i := range j.fields[column].Width {
				j.cells = append(j.cells, f.cells.at(first+min(i, width-1)))
			}
		}
		if err := j.addRow(row + 1); err != nil {
			return err
		}
	}
	return nil
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }
