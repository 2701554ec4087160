package pointfile

import (
	"bufio"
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

// array describes a block of numbers whose first axis counts the points.
type array struct {
	scalar
	bigEndian bool
	shape     []int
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
	data := records{count: rows, bytes: width * a.size, fields: a.fields(width), bigEndian: a.bigEndian, byColumn: a.fortran}
	if err := data.addTo(c, in); err != nil {
		return nil, err
	}
	if extra, _ := in.Read(make([]byte, 1)); extra > 0 {
		return nil, surplusError(rows)
	}
	if len(options.Columns) == 0 && options.Group == "" {
		c.table.Shape = a.shape[1:]
	}
	return c.finish()
}

// fields says where each of the first point's numbers lies.
func (a array) fields(width int) []field {
	places := firstColumns(width)
	if a.fortran {
		places = []int{0}
		stride := a.shape[0]
		for _, length := range a.shape[1:] {
			var finer []int
			for _, place := range places {
				for i := range length {
					finer = append(finer, place+i*stride)
				}
			}
			places, stride = finer, stride*length
		}
	}
	fields := make([]field, width)
	for i, place := range places {
		fields[i] = field{a.scalar, place * a.size}
	}
	return fields
}

var (
	npyDescr   = regexp.MustCompile(`'descr':\s*(?:'([^']*)'|(\[.*\]))`)
	npyNumber  = regexp.MustCompile(`^([<>|=]?)(f[248]|[iu][1248]|b1|B2)$`)
	npyFortran = regexp.MustCompile(`'fortran_order':\s*(True|False)`)
	npyShape   = regexp.MustCompile(`'shape':\s*\(((?:\s*\d{1,18}L?\s*(?:,|\b)){0,32})\s*\)`)
	digitRun   = regexp.MustCompile(`\d+`)
)

// An ArrayHeader describes an array as NumPy does.
type ArrayHeader struct {
	// Type is a dtype such as <f4, or the Python list of a structured one. <B2 stands for bfloat16.
	Type    string
	Shape   []int
	Fortran bool
}

// array is nil unless the header's type is a real number's.
func (h ArrayHeader) array() *array {
	kind := npyNumber.FindStringSubmatch(h.Type)
	if kind == nil {
		return nil
	}
	a := array{scalar: scalar{kind[2][0], int(kind[2][1] - '0')}, bigEndian: kind[1] == ">", shape: h.Shape, fortran: h.Fortran}
	if a.kind == 'b' {
		a.kind = 'u'
	}
	return &a
}

// Decoder returns the function that reads one of the array's numbers, or nil if it holds anything else.
func (h ArrayHeader) Decoder() func(data []byte) float64 {
	a := h.array()
	if a == nil {
		return nil
	}
	return func(data []byte) float64 { return a.decode(data, a.bigEndian) }
}

// Read reads the numbers that follow the header, up to the end of the input, with the options that a registered reader got.
func (h ArrayHeader) Read(in io.Reader, format string, options Options) (*Table, error) {
	a := h.array()
	switch {
	case a != nil:
		return a.read(in, format, options)
	case strings.HasPrefix(h.Type, "["):
		return nil, errors.New(elsewhere("structured arrays"))
	}
	return nil, fmt.Errorf("the array holds neither floats nor integers of up to 64 bits, but %.40q; save array.astype(float)", h.Type)
}

func readNPY(in *bufio.Reader, options Options) (*Table, error) {
	header, err := ReadNPYHeader(in)
	if err != nil {
		return nil, err
	}
	return header.Read(in, "npy", options)
}

// ReadNPYHeader follows numpy.lib.format, versions 1 to 3.
func ReadNPYHeader(in io.Reader) (h ArrayHeader, _ error) {
	damaged := errors.New("the .npy header is damaged; save the array again with numpy.save")
	var prefix [12]byte
	_, err := io.ReadFull(in, prefix[:10])
	if err == nil && prefix[6] > 1 {
		_, err = io.ReadFull(in, prefix[10:])
	}
	length := binary.LittleEndian.Uint32(prefix[8:])
	if err != nil || length > bufferBytes || string(prefix[:len(npyMagic)]) != npyMagic {
		return h, damaged
	}
	text, err := io.ReadAll(io.LimitReader(in, int64(length)))
	header := string(text)
	// NumPy itself uses double quotes only round a field's name that holds an apostrophe.
	if strings.Contains(header, `"descr"`) {
		header = strings.ReplaceAll(header, `"`, `'`)
	}
	descr, fortran, shape := npyDescr.FindStringSubmatch(header), npyFortran.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if err != nil || descr == nil || fortran == nil || shape == nil {
		return h, damaged
	}
	h.Type, h.Fortran = descr[1]+descr[2], fortran[1] == "True"
	for _, digits := range digitRun.FindAllString(shape[1], -1) {
		length, _ := strconv.Atoi(digits)
		h.Shape = append(h.Shape, length)
	}
	return h, nil
}

// idxScalars maps the third byte of an IDX file, as MNIST is kept in, to its type.
var idxScalars = map[byte]scalar{0x08: {'u', 1}, 0x09: {'i', 1}, 0x0B: {'i', 2}, 0x0C: {'i', 4}, 0x0D: {'f', 4}, 0x0E: {'f', 8}}

func isIDX(start []byte) bool {
	return len(start) >= 4 && start[0] == 0 && start[1] == 0 && idxScalars[start[2]].size > 0
}

func readIDX(in *bufio.Reader, options Options) (*Table, error) {
	var magic [4]byte
	_, err := io.ReadFull(in, magic[:])
	lengths := make([]uint32, magic[3])
	if err = cmp.Or(err, binary.Read(in, binary.BigEndian, lengths)); err != nil {
		return nil, fmt.Errorf("the IDX header is cut short (%w); copy the file again", err)
	}
	a := array{scalar: idxScalars[magic[2]], bigEndian: true}
	for _, length := range lengths {
		a.shape = append(a.shape, int(min(length, math.MaxInt32)))
	}
	return a.read(in, "idx", options)
}
