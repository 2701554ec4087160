//go:build !js

package moreformats

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// The library allocates what a page's header declares, and its codecs then unpack any amount. So the headers are
// held to the limits first, and the codecs to the headers.

// checkPages goes through the headers of a column's pages.
func (r *parquetReader) checkPages(column *parquet.Column) error {
	for _, group := range r.Metadata().RowGroups {
		chunk := &group.Columns[column.Index()].MetaData
		start, size := chunk.DataPageOffset, chunk.TotalCompressedSize
		if chunk.DictionaryPageOffset != 0 {
			start = chunk.DictionaryPageOffset
		}
		for end := start + size; start < end; {
			header, length, err := r.pageHeader(start, end)
			if err != nil {
				return damaged(parquetFormat, err)
			}
			// A run of equal values takes next to no bytes, but takes time for each.
			values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues, 0)
			if err := r.room.spend(uint64(length) + max(mostUnpacked(&header, chunk.Codec), uint64(values))); err != nil {
				return err
			}
			if err := r.options.AdmitValues(int64(values)); err != nil {
				return err
			}
			if err := r.checkPrefixes(column, &header, start+length); err != nil {
				return err
			}
			start += length + int64(header.CompressedPageSize)
		}
	}
	return nil
}

// mostUnpacked is the most bytes that a page can come to. Hadoop's old LZ4 has no bounded codec, but a greatest ratio.
func mostUnpacked(header *format.PageHeader, codec format.CompressionCodec) uint64 {
	ratio := uint64(1)
	if codec == format.Lz4 {
		ratio = 255
	}
	return max(uint64(header.UncompressedPageSize), ratio*uint64(header.CompressedPageSize))
}

// checkPrefixes counts the bytes of a page whose texts each repeat the start of the one before, which no header declares.
func (r *parquetReader) checkPrefixes(column *parquet.Column, header *format.PageHeader, start int64) error {
	first, second := header.DataPageHeader.V, header.DataPageHeaderV2.V
	if first.Encoding != format.DeltaByteArray && second.Encoding != format.DeltaByteArray {
		return nil
	}
	data := make([]byte, header.CompressedPageSize)
	_, err := r.contents.ReadAt(data, start)
	// The levels come first: before the compressed part in version 2, and in version 1 within it, each after its length.
	isSecond := header.Type == format.DataPageV2
	if isSecond {
		data = data[second.RepetitionLevelsByteLength+second.DefinitionLevelsByteLength:]
	}
	if err == nil && (!isSecond || !second.IsCompressed.Valid || second.IsCompressed.V) {
		data, err = column.Compression().Decode(make([]byte, header.UncompressedPageSize), data)
	}
	if err != nil {
		return damaged(parquetFormat, err)
	}
	for _, levels := range []int{column.MaxRepetitionLevel(), column.MaxDefinitionLevel()} {
		if !isSecond && levels > 0 {
			data = data[4+binary.LittleEndian.Uint32(data):]
		}
	}
	return r.room.spend(uint64(parquet.DeltaByteArray.EstimateDecodeByteArraySize(data)))
}

// pageHeader reads the header at a place in the file, and its length. The page must be over by the end.
func (r *parquetReader) pageHeader(start, end int64) (header format.PageHeader, length int64, _ error) {
	const usualBytes = 256
	if start < 0 || end > r.contents.Size() {
		return header, 0, errors.New("a column lies outside it")
	}
	section := io.NewSectionReader(r.contents, start, end-start)
	in := bufio.NewReaderSize(section, usualBytes)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in)).Decode(&header); err != nil {
		return header, 0, err
	}
	read, err := section.Seek(0, io.SeekCurrent)
	length = read - int64(in.Buffered())
	if header.CompressedPageSize < 0 || header.UncompressedPageSize < 0 || start+length+int64(header.CompressedPageSize) > end {
		return header, 0, errors.New("a page lies outside its column")
	}
	return header, length, err
}

// A boundedCodec unpacks a page into the room that its header declares, and no more.
type boundedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(dst) == 0 {
		return dst, nil
	}
	decoded, err := c.decode(dst[:len(dst):len(dst)], src)
	// The library looks for the page in dst, whatever is returned.
	return dst[:copy(dst, decoded)], err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) })

func boundedCodecs() []compress.Codec {
	return []compress.Codec{
		boundedCodec{&parquet.Snappy, func(dst, src []byte) ([]byte, error) {
			length, err := snappy.DecodedLen(src)
			if err != nil || length > len(dst) {
				return nil, fmt.Errorf("a page does not unpack to the %d bytes that it declares", len(dst))
			}
			return snappy.Decode(dst, src)
		}},
		boundedCodec{&parquet.Zstd, func(dst, src []byte) ([]byte, error) {
			decoder, err := zstdDecoder()
			if err != nil {
				return nil, err
			}
			return decoder.DecodeAll(src, dst[:0])
		}},
		boundedCodec{&parquet.Gzip, func(dst, src []byte) ([]byte, error) {
			in, err := gzip.NewReader(bytes.NewReader(src))
			if err != nil {
				return nil, err
			}
			return readAtMost(in, dst)
		}},
		boundedCodec{&parquet.Brotli, func(dst, src []byte) ([]byte, error) { return readAtMost(brotli.NewReader(bytes.NewReader(src)), dst) }},
		boundedCodec{&parquet.Lz4Raw, func(dst, src []byte) ([]byte, error) {
			n, err := lz4.UncompressBlock(src, dst)
			return dst[:n], err
		}},
	}
}

// readAtMost allows for less than the room, since in pages of version 2 that includes the levels.
func readAtMost(in io.Reader, room []byte) ([]byte, error) {
	out := bytes.NewBuffer(room[:0])
	if _, err := out.ReadFrom(io.LimitReader(in, int64(len(room)))); err != nil {
		return nil, err
	}
	return out.Bytes(), atEnd(in)
}
