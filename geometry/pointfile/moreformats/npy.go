package moreformats

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
)

// mostRecordBytes bounds one row of a structured array, as a line of text is bounded.
const mostRecordBytes = 4 << 20

var (
	// dtypeField matches the first entry of a structured type: its name in quotes, its type, and any shape.
	dtypeField = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\(u?('[^']*'|"[^"]*"), *'([^']*)'(?:, *\(([\d, ]*)\))?\)(?:, *)?`)
	})
	dtypeParts = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([<>|=]?)([a-zA-Z])(\d{1,7})(?:\[(\w+)\])?$`) })

	numpyTimeUnits = map[string]time.Duration{
		"D": day, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
	}

	errObjects = errors.New(`the array holds Python objects, which can run code and so are not read; ` +
		`save array.astype(float), or a table with DataFrame.to_parquet`)
)

func readNPY(in *bufio.Reader, options pointfile.Options) (*pointfile.Table, error) {
	header, err := pointfile.ReadNPYHeader(in)
	if err != nil {
		return nil, err
	}
	return readArrays("npy", []array{{ArrayHeader: header, open: func() (io.Reader, error) { return in, nil }}}, options)
}

// A member is a field of an array's records, or all of a plain array's row.
type member struct {
	pointfile.Field
	kind byte
	// size is that of one value in bytes, and count the number of values, which may be left out.
	size, count int
	order       binary.ByteOrder
	unit        time.Duration
	decode      func([]byte) float64
}

func newMember(name, dtype string, shape []int) (member, error) {
	parts := dtypeParts().FindStringSubmatch(dtype)
	if parts == nil && strings.Contains(dtype, "O") {
		return member{}, errObjects
	}
	if parts == nil {
		return member{}, fmt.Errorf("the type %.40q is not read; save the array with astype(float)", dtype)
	}
	m := member{kind: parts[2][0], count: product(shape), order: binary.LittleEndian, unit: numpyTimeUnits[parts[4]]}
	m.size, _ = strconv.Atoi(parts[3])
	m.Field = pointfile.Field{Name: name, Width: m.count, IsList: len(shape) > 0 && name != ""}
	m.decode = pointfile.ArrayHeader{Type: dtype}.Decoder()
	if parts[1] == ">" {
		m.order = binary.BigEndian
	}
	switch {
	case m.kind == 'U':
		m.size *= 4
	case m.kind == 'V' && name == "":
		// These bytes only align the next field.
		m.Width = 0
	case m.decode == nil && m.kind != 'S' && (m.kind != 'M' || m.unit == 0 || m.size != 8):
		m.Width, m.Reason = 0, "of the type "+dtype
	}
	return m, nil
}

// product stops growing once it is past any limit.
func product(shape []int) int {
	size := 1
	for _, length := range shape {
		size = min(size*min(length, math.MaxInt32), math.MaxInt32)
	}
	return size
}

// members lays out one of the array's rows.
func (a array) members() (members []member, _ error) {
	list, isStructured := strings.CutPrefix(a.Type, "[")
	if !isStructured {
		m, err := newMember(a.name, a.Type, a.Shape[1:])
		m.IsPoint = a.isPoint
		return []member{m}, err
	}
	if len(a.Shape) > 1 {
		return nil, errors.New("the structured array has several axes; save array.ravel()")
	}
	for list != "]" {
		entry := dtypeField().FindStringSubmatch(list)
		if entry == nil {
			return nil, errors.New("the structured array has nested fields or titles; save it as a table, with pandas.DataFrame(array).to_parquet")
		}
		var shape []int
		for digits := range strings.FieldsSeq(strings.ReplaceAll(entry[3], ",", " ")) {
			length, _ := strconv.Atoi(digits)
			shape = append(shape, length)
		}
		m, err := newMember(entry[1][1:len(entry[1])-1], entry[2], shape)
		if err != nil {
			return nil, err
		}
		members, list = append(members, m), list[len(entry[0]):]
	}
	return members, nil
}

// setAll fills the member's columns, from the first on. place gives the bytes of a row's i-th value, and those after.
func (m member) setAll(grid *pointfile.Grid, first, rows int, place func(row, i int) []byte) error {
	var style timeStyle
	for at := 0; m.kind == 'M' && at < rows*m.Width; at++ {
		if moment, isKnown := m.time(place(at/m.Width, at%m.Width)); isKnown {
			style.see(moment)
		}
	}
	layout := style.layout()
	for row := range rows {
		for i := range m.Width {
			if err := m.set(grid, row, first+i, place(row, i)[:m.size], layout); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m member) time(data []byte) (_ time.Time, isKnown bool) {
	const notATime = math.MinInt64
	count := int64(m.order.Uint64(data))
	return afterEpoch(count, m.unit), count != notATime
}

func (m member) set(grid *pointfile.Grid, row, column int, data []byte, timeLayout string) error {
	switch {
	case m.kind == 'S':
		return grid.SetText(row, column, string(bytes.TrimRight(data, "\x00")))
	case m.kind == 'U':
		var text []rune
		for ; len(data) > 0 && m.order.Uint32(data) != 0; data = data[4:] {
			text = append(text, rune(m.order.Uint32(data)))
		}
		return grid.SetText(row, column, string(text))
	case m.kind == 'M':
		if moment, isKnown := m.time(data); isKnown {
			return grid.SetText(row, column, moment.Format(timeLayout))
		}
		grid.SetGap(row, column)
	case m.kind == 'b' && m.Width == 1:
		return grid.SetText(row, column, truth(data[0] != 0))
	case m.kind == 'u' && m.size == 8:
		return setUnsigned(grid, row, column, m.order.Uint64(data))
	case m.kind == 'i' && m.size == 8:
		grid.SetInteger(row, column, int64(m.order.Uint64(data)))
	case m.kind == 'i', m.kind == 'u', m.kind == 'b':
		grid.SetInteger(row, column, int64(m.decode(data)))
	case m.size == 4 && m.Width == 1:
		setSingle(grid, row, column, float32(m.decode(data)))
	default:
		grid.SetFloat(row, column, m.decode(data))
	}
	return nil
}
