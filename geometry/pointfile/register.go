package pointfile

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
)

// registered holds the formats of other packages, which come before this one's.
var registered []format

// RegisterReader adds a format to Read, which tells it by up to 1,024 of its first bytes. Call it from an init function.
// The options that read gets have their limits set.
func RegisterReader(matches func(start []byte) bool, read func(in *bufio.Reader, options Options) (*Table, error)) {
	registered = append(registered, format{matches: matches, read: read})
}

// An Encoder writes a format whose rows are not independent of each other, as a Writer hands them on.
type Encoder interface {
	Write(points cloud.Cloud) error
	Close() error
}

// RegisterWriter adds an extension to NewWriter, for a format that holds names, labels and dates. Call it from an
// init function. open gets the arguments of NewFormWriter, once they are checked.
func RegisterWriter(extension string, open func(w io.Writer, columns []string, forms []Form, dim int) Encoder) {
	layouts[extension] = layout{open: open}
}

// Whole gives random access to the input of a registered reader. A stream or a gzipped file is read into memory for that.
func Whole(in io.Reader, options Options) (*io.SectionReader, error) {
	if options.seekable == nil {
		contents, err := io.ReadAll(in)
		return io.NewSectionReader(bytes.NewReader(contents), 0, int64(len(contents))), err
	}
	if options.seekable.Size() > options.MaxBytes {
		return nil, tooManyBytes(options.MaxBytes)
	}
	return options.seekable, nil
}

// ReadText reads a text table that a registered reader has made of a file in the named format.
func ReadText(in io.Reader, format string, options Options) (*Table, error) {
	options.fileBytes, options.KeepText = 0, false
	table, err := readLines(bufio.NewReaderSize(in, bufferBytes), options)
	if err != nil {
		return nil, err
	}
	table.amend(func(account *Account) { account.Format = format })
	return table, nil
}

// LeaveOut names one more part of the file that gave no points.
func (t *Table) LeaveOut(part, reason string) {
	t.amend(func(account *Account) { account.LeftOut = append(slices.Clip(account.LeftOut), Omission{part, reason}) })
}

// amend changes the table's account, and that of the tables which will be taken from it.
func (t *Table) amend(change func(*Account)) {
	change(&t.Account)
	if t.cells != nil {
		change(&t.cells.table.Account)
	}
	if t.unabridged != nil {
		change(&t.unabridged.Account)
	}
}

// restOf returns what is yet to be read of a file or a bytes.Reader, and nil for a stream.
func restOf(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if inPage || !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	end, endErr := file.Seek(0, io.SeekEnd)
	_, err = file.Seek(start, io.SeekStart)
	if err != nil || endErr != nil || end <= start {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}
