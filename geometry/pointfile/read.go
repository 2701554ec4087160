// Package pointfile reads and writes files of points.
//
// Read recognises a file by its content, so that a path, standard input and an HTTP body all go
// the same way. It reads text tables (CSV, TSV, XYZ), word vectors, JSON, JSON Lines, GeoJSON, NumPy's .npy, IDX,
// PCD and meshes (PLY, OFF, OBJ, STL, glTF), each plain or gzipped. Package moreformats adds Parquet, xlsx and others.
// Whatever it leaves out it names in the Table, and whatever it cannot be sure of is an error that names the line.
// A Writer streams points out in constant memory.
//
// # Adding a format
//
// A format is one file, and an entry in the list in formats.go. Its matches tells it by its first bytes. Its read hands
// the rows to a collector, which applies Options.Columns, the limits and the checks on every value; ply.go shows both
// text and binary rows. A layout in the entry writes it. A small file in sameFourPoints or binaryFiles tests it, and seeds
// the fuzz test.
//
// A format that needs a library goes into package moreformats, where it calls RegisterReader and fills a Grid. The page
// downloads every reader, so one with a large library is built only without js.
package pointfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"runtime"
	"sync"
)

// The limits of Read. Options can change the first three.
const (
	DefaultMaxBytes  = 8 << 30
	DefaultMaxPoints = 50_000_000
	DefaultMaxValues = 250_000_000
	MaxColumns       = 100_000
	maxLineBytes     = 4 << 20
)

const bufferBytes, aheadBytes = 64 << 10, 256 << 10

const gzipMagic = "\x1f\x8b"

// inPage is true in the browser, whose download is spared the faster paths and the rarer writers.
const inPage = runtime.GOOS == "js"

// ErrTooLarge is wrapped by the error for input that is past a limit.
var ErrTooLarge = errors.New("the file is too large")

// ErrNoSuchColumn is wrapped by the error for an entry of Options.Columns that the file lacks.
var ErrNoSuchColumn = errors.New("there is no column")

var (
	errNoPoints       = errors.New("the file holds no points")
	errTooManyColumns = fmt.Errorf("%w: the limit is %d columns; a point is a row, so transpose the data if it is a column",
		ErrTooLarge, MaxColumns)
)

// Options steer Read. The zero value finds the coordinates by itself, under the default limits.
type Options struct {
	// Columns picks the coordinates, in order. Each entry is a name in any letter case, a number
	// counted from 1, or a range such as 3-9, 3- or x-z.
	Columns []string
	// Group picks, by name or number, a column of text or numbers that gives Table.Groups.
	// It is never a coordinate.
	Group string
	// SkipGaps leaves out the rows in which a coordinate is empty or a word such as NA, and counts them
	// in the Account. Without it they are an error.
	SkipGaps bool
	// Cells reads every column, whatever it holds. A cell that is no number is NaN among the Points,
	// and Table.Text has it. Table.Coordinates gives what would have been read without this option.
	Cells bool
	// Edges, with Cells, reads a text table as the edges of a graph, whose nodes may be any words or numbers.
	Edges bool
	// KeepText, with Cells, also keeps a text table as it is written, for Table.Fill.
	KeepText bool
	// Faces also reads the faces of a mesh, for Table.Faces.
	Faces bool
	// Beside opens a file that a glTF file keeps a buffer in; see InFolder. While it is nil, such a file is refused.
	Beside func(uri string) (io.ReadCloser, error)
	// MaxBytes limits the size of the file, both as given and after decompression.
	MaxBytes int64
	// MaxPoints limits the number of points, and MaxValues points × columns.
	MaxPoints, MaxValues int

	// fileBytes is the size of a file on disk, and expectedRows a guess from it. Either may be 0.
	fileBytes    int64
	expectedRows int
	// seekable is the file, or nil if that is a stream or gzipped.
	seekable *io.SectionReader
}

// Read reads one file of points. Without Options.Cells, every coordinate is finite. There is at
// least one point. Memory follows the bytes that the file holds, never the size that a header declares.
func Read(r io.Reader, options Options) (*Table, error) {
	options.MaxBytes = cmp.Or(options.MaxBytes, DefaultMaxBytes)
	options.MaxPoints = cmp.Or(options.MaxPoints, DefaultMaxPoints)
	options.MaxValues = cmp.Or(options.MaxValues, DefaultMaxValues)
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			options.fileBytes = min(info.Size(), options.MaxBytes)
		}
	}
	options.seekable = restOf(r)
	source := &limitedReader{reader: r, limit: options.MaxBytes}
	table, err := decompressAndRead(source, options)
	// A parser that was cut short may blame the content for it.
	if source.failure != nil {
		return nil, source.failure
	}
	return table, err
}

func decompressAndRead(source io.Reader, options Options) (*Table, error) {
	in := bufio.NewReaderSize(source, bufferBytes)
	if magic, _ := in.Peek(2); string(magic) != gzipMagic {
		return readContent(in, options)
	}
	const damaged = "the gzip data is damaged or cut short (%w); copy the file again"
	options.seekable = nil
	unzipper, err := newUnzipper(in)
	if err != nil {
		return nil, fmt.Errorf(damaged, err)
	}
	unzipped, stop := readAhead(unzipper)
	defer stop()
	content := &limitedReader{reader: unzipped, limit: options.MaxBytes}
	table, err := readContent(bufio.NewReaderSize(content, aheadBytes), options)
	if err == nil {
		// The checksum is at the end, after any faces that the parser had no use for.
		_, err = io.Copy(io.Discard, content)
	}
	switch {
	case errors.Is(content.failure, ErrTooLarge):
		return nil, fmt.Errorf("%w once decompressed", content.failure)
	case content.failure != nil:
		return nil, fmt.Errorf(damaged, content.failure)
	}
	return table, err
}

// readAhead reads r on another goroutine, so that decompressing and parsing overlap. Once stop
// has returned, r is no longer in use.
func readAhead(r io.Reader) (_ io.Reader, stop func()) {
	out, in := io.Pipe()
	var group sync.WaitGroup
	group.Go(func() {
		batches := bufio.NewWriterSize(in, aheadBytes)
		_, err := batches.ReadFrom(r)
		in.CloseWithError(cmp.Or(err, batches.Flush()))
	})
	return out, func() {
		_ = out.Close()
		group.Wait()
	}
}

// readLines reads the formats that only their first lines tell apart.
func readLines(text *bufio.Reader, options Options) (*Table, error) {
	lines := newLineReader(text)
	if !options.Edges {
		start, _ := text.Peek(bufferBytes)
		if vectors, found := findWordVectors(string(start)); found {
			return vectors.read(lines, options)
		}
	}
	if options.KeepText {
		lines.copy = &transcript{}
	}
	sample := lines.sample()
	options.expectedRows = linesIn(options.fileBytes, sample)
	switch {
	case len(sample) == 0:
		return nil, cmp.Or(lines.err, errNoPoints)
	case options.Edges:
		return readEdges(lines, sample, options)
	case offKeyword.MatchString(sample[0].text):
		return readOFF(lines, options)
	case sample[0].number > 1 && jsonStart.MatchString(sample[0].text):
		return nil, fmt.Errorf("the JSON starts only on line %d; remove the comments or code marks round it", sample[0].number)
	case isOBJ(sample):
		return readOBJ(lines, options)
	case options.KeepText:
		// A table that is to be written back keeps its lists as text.
		return readTable(lines, sample, options)
	case len(options.Columns) == 0 && isAbridged(sample[len(sample)-1]):
		return nil, abridgedError(sample[len(sample)-1].number)
	}
	if lists, found := findListTable(sample); found {
		return lists.read(lines, options)
	}
	return readTable(lines, sample, options)
}

// linesIn is a little more than the number of lines, like the later ones of the sample, that fill a size.
func linesIn(size int64, sample []line) int {
	later, length := sample[len(sample)/2:], 1
	for _, l := range later {
		length += len(l.text) + 1
	}
	return int(min(1.05*float64(size)*float64(len(later))/float64(length), math.MaxInt32))
}

// limitedReader fails past a number of bytes, and remembers its first failure.
type limitedReader struct {
	reader      io.Reader
	read, limit int64
	failure     error
}

func (l *limitedReader) Read(p []byte) (int, error) {
	if l.failure != nil {
		return 0, l.failure
	}
	n, err := l.reader.Read(p)
	if l.read += int64(n); l.read > l.limit {
		err = tooManyBytes(l.limit)
	}
	if !errors.Is(err, io.EOF) {
		l.failure = err
	}
	return n, err
}

func tooManyBytes(limit int64) error {
	return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
}
