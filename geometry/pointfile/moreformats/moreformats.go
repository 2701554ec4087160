// Package moreformats adds formats to package pointfile when it is imported: it reads Parquet, xlsx, .npz,
// safetensors and structured .npy, writes Parquet, and says how to convert the other formats that it knows.
// They stand apart because their libraries are large. The page gets all but Parquet and xlsx.
package moreformats

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
)

func init() {
	pointfile.RegisterReader(startsWith(pointfile.ParquetMagic), readParquet)
	pointfile.RegisterReader(startsWith(pointfile.ZipMagic), readZip)
	pointfile.RegisterReader(startsWith("\x93NUMPY"), readNPY)
	pointfile.RegisterReader(pointfile.IsSafetensors, readSafetensors)
	pointfile.RegisterReader(func(start []byte) bool { return adviceOn(start) != "" }, refuseForeign)
}

func startsWith(magic string) func([]byte) bool {
	return func(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) }
}

// readZip tells the formats that are zip archives by the names inside.
func readZip(in *bufio.Reader, options pointfile.Options) (*pointfile.Table, error) {
	file, err := pointfile.Whole(in, options)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged("zip archive (.xlsx or .npz)", err)
	}
	inflateQuickly(archive)
	holds := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == name })
	}
	switch {
	case holds("workbook.xml"):
		return readWorkbook(file, archive, options)
	case holds("data.pkl"):
		return nil, errors.New(torchAdvice)
	case holds("content.xml"), holds("workbook.bin"), holds("Document.iwa"):
		return nil, errors.New("this is an .ods, .xlsb or Numbers spreadsheet; save it as .xlsx or .csv")
	case len(archive.File) > 0 && !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return !strings.HasSuffix(f.Name, ".npy") }):
		return readNPZ(archive, options)
	}
	return nil, errors.New("this is a zip archive, and neither .xlsx nor .npz; unpack it, and name the file of points inside")
}

func damaged(format string, cause error) error {
	return fmt.Errorf("the %s is damaged or cut short (%.200q); copy or save it again", format, cause.Error())
}

// A budget is the bytes that a file may still unpack to.
type budget struct{ left, limit int64 }

func newBudget(limit int64) *budget { return &budget{limit, limit} }

func (b *budget) spend(bytes uint64) error {
	if bytes > uint64(b.left) {
		return fmt.Errorf("%w: the limit is %d bytes once decompressed", pointfile.ErrTooLarge, b.limit)
	}
	b.left -= int64(bytes)
	return nil
}

// guarded turns a library's panic over a damaged file into an error.
func guarded(format string, read func() (*pointfile.Table, error)) (table *pointfile.Table, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			table, err = nil, damaged(format, fmt.Errorf("%v", failure))
		}
	}()
	return read()
}

// atEnd fails unless the input is over, which is also where a zip archive's checksum is tested.
func atEnd(in io.Reader) error {
	_, err := io.ReadFull(in, make([]byte, 1))
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err == nil:
		return errors.New("more bytes follow")
	}
	return err
}
