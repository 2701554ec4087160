package pointfile

import (
	"fmt"
	"slices"
)

// mostKeyBytes bounds a key with those of the objects round it, since every column of a list repeats it.
const mostKeyBytes = 1024

// A jsonPlace is the cells of a row that one key fills.
type jsonPlace struct{ first, width int }

// readMembers reads the rest of an object. It matches keys to the first row's, in any order, and a key that is absent
// leaves blanks. The members of an object within are named as in position.x.
func (j *jsonReader) readMembers(point int, prefix string) error {
	for {
		token, err := j.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		key := prefix + token.String()
		if len(key) > mostKeyBytes {
			return fmt.Errorf("%w: the key %s is longer than %d bytes", ErrTooLarge, quoted(key), mostKeyBytes)
		}
		token, err = j.ReadToken()
		switch {
		case err != nil:
		case token.Kind() == '{':
			err = j.readMembers(point, key+".")
		case token.Kind() == '[':
			err = j.readListMember(point, key)
		default:
			err = j.setMember(point, key, token.String())
		}
		if err != nil {
			return err
		}
	}
}

func (j *jsonReader) setMember(point int, key, cell string) error {
	if point == 1 {
		// An embedding service marks each of its answers so.
		if key == "object" && cell == "embedding" {
			return j.addField(Field{Name: key})
		}
		j.cells = append(j.cells, cell)
		return j.addField(Field{Name: key, Width: 1})
	}
	place, known := j.placeOf[key]
	if place.width == 1 {
		j.cells[place.first] = cell
	} else if cell != "null" && (!known || place.width > 1) {
		return j.unlikeFirst(point, key)
	}
	return nil
}

// readListMember spreads a list of numbers over columns. It leaves out any other list.
func (j *jsonReader) readListMember(point int, key string) error {
	width := len(j.cells)
	if place, known := j.placeOf[key]; known && place.width == 0 {
		return skipJSON(j.Decoder, j.StackDepth()-1)
	}
	// The list is read into the room after the row's cells.
	j.cells = slices.Grow(j.cells, width)
	list, isFlat, err := j.appendList(j.cells[width:])
	switch place := j.placeOf[key]; {
	case err != nil:
		return err
	case point == 1 && isFlat && len(list) > 0 && !isText(list[0]):
		j.cells = append(j.cells, list...)
		return j.addField(Field{Name: key, Width: len(list), IsList: true})
	case point == 1:
		return j.addField(Field{Name: key, Reason: "no list of numbers"})
	case !isFlat || len(list) > 0 && len(list) != place.width:
		return j.unlikeFirst(point, key)
	default:
		copy(j.cells[place.first:], list)
		return nil
	}
}

func isText(cell string) bool {
	_, kind := numberStyle{}.parse(cell)
	return kind == textCell
}

// addField notes a member of the first row, whose cells are the last so far.
func (j *jsonReader) addField(f Field) error {
	j.fields = append(j.fields, f)
	j.placeOf[f.Name] = jsonPlace{len(j.cells) - f.Width, f.Width}
	if max(len(j.cells), len(j.fields)) > MaxColumns {
		return errTooManyColumns
	}
	return nil
}

func (j *jsonReader) unlikeFirst(point int, key string) error {
	if place, known := j.placeOf[key]; known {
		return lengthError(point, key, place.width)
	}
	return fmt.Errorf("point %d has the key %s, which the first point lacks; give every point the same keys", point, quoted(key))
}

func lengthError(point int, key string, width int) error {
	return fmt.Errorf("point %d: %s has another length than the first point's, which is %d; make the lists equally long",
		point, quoted(key), width)
}
