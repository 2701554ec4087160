package pointfile

import (
	"bufio"
	"bytes"
	"errors"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A format is a kind of file.
type format struct {
	// matches tells it by its first bytes: those of the file if it is binary, and else those of its
	// text, as UTF-8 with no byte order mark.
	matches  func(start []byte) bool
	isBinary bool
	read     func(*bufio.Reader, Options) (*Table, error)
	// layouts holds the ways to write it, by extension.
	layouts map[string]layout
}

// formats lists every format. The first that matches is taken, and the binary ones come first.
var formats = []format{
	{isBinary: true, matches: startsWith(npyMagic), read: readNPY, layouts: map[string]layout{".npy": {start: npyLayout}}},
	{isBinary: true, matches: isIDX, read: readIDX},
	{isBinary: true, matches: needsRegistering, read: refuse(elsewhere("Parquet, .xlsx, .npz and safetensors files"))},
	{isBinary: true, matches: isGLB, read: readGLB},
	{matches: startsWith("ply\n", "ply\r\n"), read: readPLY, layouts: map[string]layout{".ply": {start: plyLayout, dim: 3}}},
	{matches: pcdStart.Match, read: readPCD},
	{matches: isBinarySTL, read: readBinarySTL},
	{matches: textSTLStart.Match, read: readTextSTL},
	{matches: gltfStart.Match, read: readGLTF},
	{matches: StartsAsGeoJSON, read: readGeoJSON, layouts: map[string]layout{geoJSONExtension: {}}},
	{matches: printedStart.Match, read: readPrinted},
	{matches: jsonStart.Match, read: readJSON, layouts: map[string]layout{".json": {start: jsonLayout}}},
	{matches: hasZeros, read: refuse("this is neither text nor a known binary format; save the points as .csv, .npy or .ply")},
	{matches: startsWith(""), read: readLines, layouts: map[string]layout{
		".csv": tableLayout("", ','), ".tsv": tableLayout("", '\t'),
		// Behind a comment mark, names do not trouble numpy.loadtxt or a mesh viewer.
		".txt": tableLayout("# ", ' '), ".xyz": tableLayout("# ", ' '),
		".off": {start: offLayout}, ".obj": {start: objLayout, dim: 3},
	}},
}

// layouts holds those of every format.
var layouts = func() map[string]layout {
	all := map[string]layout{}
	for _, f := range formats {
		maps.Copy(all, f.layouts)
	}
	return all
}()

// startBytes of a file tell its format.
const startBytes = 1024

func readContent(in *bufio.Reader, options Options) (*Table, error) {
	start, _ := in.Peek(startBytes)
	if len(start) == 0 {
		return nil, errors.New("the file is empty")
	}
	// Only a byte order mark starts so high, and without one there is nothing to decode.
	isDecoded := start[0] < 0xef
	for _, f := range registered {
		if f.matches(start) {
			return f.read(in, options)
		}
	}
	for _, f := range formats {
		if !f.isBinary && !isDecoded {
			in, isDecoded = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), bufferBytes), true
			start, _ = in.Peek(startBytes)
		}
		if f.matches(start) {
			return f.read(in, options)
		}
	}
	return nil, errNoPoints
}

func startsWith(magics ...string) func([]byte) bool {
	return func(start []byte) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
	}
}

// The first bytes of a zip archive, and those of a Parquet file with the start of a page's header, unlike a heading PAR1.
const ZipMagic, ParquetMagic = "PK\x03\x04", "PAR1\x15"

// IsPacked reports whether a file's first bytes are those of a compressed format, which may hold far more numbers than bytes.
func IsPacked(start []byte) bool { return startsWith(gzipMagic, ZipMagic, ParquetMagic)(start) }

// IsSafetensors looks for the length of a header, in eight bytes, and the brace that opens it.
func IsSafetensors(start []byte) bool {
	return len(start) > 8 && string(start[4:9]) == "\x00\x00\x00\x00{"
}

func needsRegistering(start []byte) bool {
	return startsWith(ZipMagic, ParquetMagic)(start) || IsSafetensors(start)
}

// elsewhere is the message for what only package moreformats reads.
func elsewhere(what string) string {
	return "to read " + what + ", import the package pointfile/moreformats"
}

func hasZeros(start []byte) bool { return bytes.Count(start, []byte{0}) > 1 }

func refuse(reason string) func(*bufio.Reader, Options) (*Table, error) {
	return func(*bufio.Reader, Options) (*Table, error) { return nil, errors.New(reason) }
}
