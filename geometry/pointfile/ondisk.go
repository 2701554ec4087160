package pointfile

import (
	"io"
	"math"
	"strconv"
	"sync"
)

// An Array is a .npy file that stays on disk, and is read a few rows at a time. No limit of Read applies to it
// but those on the points and the columns, and nothing has checked that its numbers are finite.
type Array struct {
	Account
	file    io.ReaderAt
	start   int64
	rows    records
	columns []int
	buffers sync.Pool
}

// OpenArray returns nil unless the file, of the given size, is a whole .npy matrix in C order. Read takes
// any other, or says what is wrong with it.
func OpenArray(file io.ReaderAt, size int64) *Array {
	const magic = "\x93NUMPY"
	first := make([]byte, len(magic))
	if _, err := file.ReadAt(first, 0); err != nil || string(first) != magic {
		return nil
	}
	in := io.NewSectionReader(file, 0, size)
	header, err := ReadNPYHeader(in)
	a := header.array()
	if err != nil || a == nil || a.fortran || len(a.shape) != 2 || a.shape[0] > DefaultMaxPoints || a.shape[1] > MaxColumns {
		return nil
	}
	count, width := a.shape[0], a.shape[1]
	start, err := in.Seek(0, io.SeekCurrent)
	if err != nil || count*width == 0 || size-start != int64(count)*int64(width*a.size) || size > math.MaxInt {
		return nil
	}
	opened := &Array{Account: Account{Format: "npy"}, file: file, start: start, columns: firstColumns(width)}
	opened.rows = records{count: count, bytes: width * a.size, fields: a.fields(width), bigEndian: a.bigEndian}
	opened.buffers.New = func() any { return new([]byte) }
	for j := range width {
		opened.Used = append(opened.Used, strconv.Itoa(j+1))
	}
	return opened
}

// Size is the array's shape.
func (a *Array) Size() (rows, columns int) { return a.rows.count, len(a.columns) }

// ReadRows fills dst with whole rows, starting at the given one. It is safe for concurrent use.
func (a *Array) ReadRows(dst []float64, first int) error {
	buffer, _ := a.buffers.Get().(*[]byte)
	defer a.buffers.Put(buffer)
	size := len(dst) / len(a.columns) * a.rows.bytes
	if len(*buffer) < size {
		*buffer = make([]byte, size)
	}
	if n, err := a.file.ReadAt((*buffer)[:size], a.start+int64(first)*int64(a.rows.bytes)); n < size {
		return err
	}
	a.rows.decode(dst, a.columns, *buffer)
	return nil
}
