package pointfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"unsafe"
)

// scalar is a type of binary number: kind f, i or u, as NumPy has them, or B for bfloat16, and a size in bytes.
type scalar struct {
	kind byte
	size int
}

// field is a column of a binary file: its type, and the offset of its first number in bytes.
type field struct {
	scalar
	offset int
}

// records is the binary part of a file, with a record of some bytes for each point.
type records struct {
	count, bytes int
	fields       []field
	bigEndian    bool
	// byColumn says that the file holds each column whole, and not each record.
	byColumn bool
}

// addTo reads the records. It makes room for their points only once the file is known to hold
// an eighth of that room, so that a false count costs little.
func (r records) addTo(c *collector, in io.Reader) error {
	if err := c.admit(r.count); err != nil {
		return err
	}
	width, total := len(c.wanted), int64(r.count)*int64(r.bytes)
	pledge, batch := min(total, int64(r.count*width)), 1+aheadBytes/r.bytes
	if r.byColumn {
		pledge, batch = total, r.count
	} else if c.options.fileBytes >= pledge {
		pledge = 0
	}
	start, err := io.ReadAll(io.LimitReader(in, pledge))
	if err != nil || int64(len(start)) < pledge {
		return cmp.Or(err, cutShortError(r.count, len(start)/r.bytes))
	}
	coords, data := make([]float64, r.count*width), start
	// Such records are the points as memory holds them, and are read straight into place.
	isDirect := !inPage && r.runOf(c.wanted) == scalar{'f', 8} && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
	if !r.byColumn {
		in = io.MultiReader(bytes.NewReader(start), in)
	}
	if !r.byColumn && !isDirect {
		data = make([]byte, min(batch, r.count)*r.bytes)
	}
	for c.blocks = [][]float64{coords}; c.rows < r.count; c.rows += batch {
		batch = min(batch, r.count-c.rows)
		points := coords[c.rows*width:][:batch*width]
		if isDirect {
			data = bytesOf(points)
		}
		if !r.byColumn {
			if n, err := io.ReadFull(in, data[:batch*r.bytes]); err != nil {
				return cutShortError(r.count, c.rows+n/r.bytes)
			}
		}
		if !isDirect {
			r.decode(points, c.wanted, data)
		}
		if !allFinite(points) {
			if err := c.noteGaps(points); err != nil {
				return err
			}
		}
		if c.groups != nil {
			values := make([]float64, batch)
			r.decode(values, []int{c.groups.column}, data)
			for _, value := range values {
				c.addGroup("", value, decimalCell)
			}
		}
	}
	return nil
}

func bytesOf(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}

// runOf returns the one little-endian type of records that are wanted whole and in order, and else the zero value.
func (r records) runOf(wanted []int) scalar {
	first := r.fields[0].scalar
	if inPage || r.byColumn || r.bigEndian && first.size > 1 || len(wanted)*first.size != r.bytes {
		return scalar{}
	}
	for k, column := range wanted {
		if r.fields[column] != (field{first, k * first.size}) {
			return scalar{}
		}
	}
	return first
}

// allFinite has no branch in its loop: adding 1 to the greatest exponent, that of NaN and infinity, carries into the sign.
func allFinite(values []float64) bool {
	const exponent, one = 0x7ff << 52, 1 << 52
	var carried uint64
	for ; len(values) >= 4; values = values[4:] {
		carried |= (math.Float64bits(values[0])&exponent + one) | (math.Float64bits(values[1])&exponent + one) |
			(math.Float64bits(values[2])&exponent + one) | (math.Float64bits(values[3])&exponent + one)
	}
	for _, value := range values {
		carried |= math.Float64bits(value)&exponent + one
	}
	return carried>>63 == 0
}

// decode fills the points from the wanted fields of the data.
func (r records) decode(points []float64, wanted []int, data []byte) {
	switch run := r.runOf(wanted); {
	case !inPage && run == scalar{'f', 4}:
		for i := range points {
			points[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case !inPage && run == scalar{'u', 1}:
		for i, value := range data[:len(points)] {
			points[i] = float64(value)
		}
	default:
		r.decodeFields(points, wanted, data)
	}
}

func (r records) decodeFields(points []float64, wanted []int, data []byte) {
	stride := r.bytes
	if r.byColumn {
		stride = r.fields[0].size
	}
	for start := 0; len(points) > 0; start, points = start+stride, points[len(wanted):] {
		for k, column := range wanted {
			// The commonest types are worth saving a call.
			switch f := &r.fields[column]; {
			case f.size == 1 && f.kind == 'u':
				points[k] = float64(data[start+f.offset])
			case f.kind != 'f' || f.size == 2 || r.bigEndian:
				points[k] = f.decode(data[start+f.offset:], r.bigEndian)
			case f.size == 8:
				points[k] = math.Float64frombits(binary.LittleEndian.Uint64(data[start+f.offset:]))
			default:
				points[k] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[start+f.offset:])))
			}
		}
	}
}

func (s scalar) decode(data []byte, bigEndian bool) float64 {
	var word uint64
	switch s.size {
	case 1:
		word = uint64(data[0])
	case 2:
		word = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		word = uint64(binary.LittleEndian.Uint32(data))
	default:
		word = binary.LittleEndian.Uint64(data)
	}
	spare := 64 - 8*s.size
	if bigEndian {
		word = bits.ReverseBytes64(word) >> spare
	}
	switch {
	case s.kind == 'u':
		return float64(word)
	case s.kind == 'i':
		return float64(int64(word<<spare) >> spare)
	case s.kind == 'B':
		return float64(math.Float32frombits(uint32(word) << 16))
	case s.size == 8:
		return math.Float64frombits(word)
	case s.size == 4:
		return float64(math.Float32frombits(uint32(word)))
	}
	return halfToFloat(uint16(word))
}

// halfToFloat decodes IEEE 754 binary16: a sign, 5 bits of exponent biased by 15, and 10 of fraction.
func halfToFloat(half uint16) float64 {
	sign, exponent, fraction := 1-2*float64(half>>15), int(half>>10&31), float64(half&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
