package pointfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// scalar is a type of binary number: kind f, i or u, as NumPy has them, and a size in bytes.
type scalar struct {
	kind byte
	size int
}

func (s scalar) decode(data []byte, order binary.ByteOrder) float64 {
	var bits uint64
	switch s.size {
	case 1:
		bits = uint64(data[0])
	case 2:
		bits = uint64(order.Uint16(data))
	case 4:
		bits = uint64(order.Uint32(data))
	default:
		bits = order.Uint64(data)
	}
	switch spare := 64 - 8*s.size; {
	case s.kind == 'u':
		return float64(bits)
	case s.kind == 'i':
		return float64(int64(bits<<spare) >> spare)
	case s.size == 8:
		return math.Float64frombits(bits)
	case s.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return halfToFloat(uint16(bits))
}

// halfToFloat decodes IEEE 754 binary16: a sign, 5 bits of exponent biased by 15, and 10 of fraction.
func halfToFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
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

// array describes a block of numbers whose first axis counts the points.
type array struct {
	scalar
	order binary.ByteOrder
	shape []int
	// fortran says that the first axis varies fastest.
	fortran bool
}

// read flattens each point's axes in C order.
func (a array) read(in io.Reader, format string, options Options) (*Table, error) {
	if len(a.shape) == 0 {
		return nil, errors.New("the array is a single number; save one with a row for each point")
	}
	rows, width := a.shape[0], 1
	for _, length := range a.shape[1:] {
		width = min(width*min(length, MaxColumns+1), MaxColumns+1)
	}
	c, err := newCollector(format, heading{width: width}, nil, options)
	if err != nil {
		return nil, err
	}
	data, err := readRecords(c, in, rows, width*a.size)
	if err != nil {
		return nil, err
	}
	if extra, _ := in.Read(make([]byte, 1)); extra > 0 {
		return nil, surplusError(rows)
	}
	rowStride, offsets := a.strides(width)
	for row := range rows {
		if err := c.addValues(func(column int) float64 {
			return a.decode(data[(row*rowStride+offsets[column])*a.size:], a.order)
		}); err != nil {
			return nil, err
		}
	}
	if len(options.Columns) == 0 {
		c.table.Shape = a.shape[1:]
	}
	return c.finish()
}

// strides returns how many numbers lie between points, and where each column is within a point.
func (a array) strides(width int) (rowStride int, offsets []int) {
	if !a.fortran {
		return width, firstColumns(width)
	}
	offsets = []int{0}
	stride := a.shape[0]
	for _, length := range a.shape[1:] {
		var finer []int
		for _, offset := range offsets {
			for i := range length {
				finer = append(finer, offset+i*stride)
			}
		}
		offsets, stride = finer, stride*length
	}
	return 1, offsets
}

// readRecords reads the declared number of records, and makes room for their points only once
// all their bytes have come.
func readRecords(c *collector, in io.Reader, count, recordBytes int) ([]byte, error) {
	if err := c.admit(count); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(in, int64(count)*int64(recordBytes)))
	if err != nil || len(data)/recordBytes < count {
		return nil, cmp.Or(err, cutShortError(count, len(data)/recordBytes))
	}
	c.blocks = [][]float64{make([]float64, 0, count*len(c.wanted))}
	return data, nil
}

var (
	npyType    = regexp.MustCompile(`'descr':\s*'([<>|=]?)(f[248]|[iu][1248]|b1)'`)
	npyFortran = regexp.MustCompile(`'fortran_order':\s*(True|False)`)
	npyShape   = regexp.MustCompile(`'shape':\s*\(((?:\s*\d{1,18}L?\s*(?:,|\b)){0,32})\s*\)`)
	digitRun   = regexp.MustCompile(`\d+`)
)

// readNPY follows numpy.lib.format, versions 1 to 3.
func readNPY(in io.Reader, options Options) (*Table, error) {
	damaged := errors.New("the .npy header is damaged; save the array again with numpy.save")
	var prefix [12]byte
	_, err := io.ReadFull(in, prefix[:10])
	if err == nil && prefix[6] > 1 {
		_, err = io.ReadFull(in, prefix[10:])
	}
	length := binary.LittleEndian.Uint32(prefix[8:])
	if err != nil || length > bufferBytes {
		return nil, damaged
	}
	text, err := io.ReadAll(io.LimitReader(in, int64(length)))
	header := strings.ReplaceAll(string(text), `"`, `'`)
	kind, fortran, shape := npyType.FindStringSubmatch(header), npyFortran.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if err != nil || fortran == nil || shape == nil {
		return nil, damaged
	}
	if kind == nil {
		return nil, errors.New("the array holds neither floats nor integers; save array.astype(float)")
	}
	a := array{scalar: scalar{kind[2][0], int(kind[2][1] - '0')}, order: binary.LittleEndian, fortran: fortran[1] == "True"}
	if a.kind == 'b' {
		a.kind = 'u'
	}
	if kind[1] == ">" {
		a.order = binary.BigEndian
	}
	for _, digits := range digitRun.FindAllString(shape[1], -1) {
		length, _ := strconv.Atoi(digits)
		a.shape = append(a.shape, length)
	}
	return a.read(in, "npy", options)
}

// idxScalars maps the third byte of an IDX file, as MNIST is kept in, to its type.
var idxScalars = map[byte]scalar{0x08: {'u', 1}, 0x09: {'i', 1}, 0x0B: {'i', 2}, 0x0C: {'i', 4}, 0x0D: {'f', 4}, 0x0E: {'f', 8}}

func isIDX(start []byte) bool {
	return len(start) >= 4 && start[0] == 0 && start[1] == 0 && idxScalars[start[2]].size > 0
}

func readIDX(in io.Reader, options Options) (*Table, error) {
	var magic [4]byte
	_, err := io.ReadFull(in, magic[:])
	lengths := make([]uint32, magic[3])
	if err = cmp.Or(err, binary.Read(in, binary.BigEndian, lengths)); err != nil {
		return nil, fmt.Errorf("the IDX header is cut short (%w); copy the file again", err)
	}
	a := array{scalar: idxScalars[magic[2]], order: binary.BigEndian}
	for _, length := range lengths {
		a.shape = append(a.shape, int(min(length, math.MaxInt32)))
	}
	return a.read(in, "idx", options)
}
