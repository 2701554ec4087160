package moreformats

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/pointfile"
)

var safetensorsTypes = map[string]string{
	"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<B2", "BOOL": "|b1",
	"I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "|i1", "U64": "<u8", "U32": "<u4", "U16": "<u2", "U8": "|u1",
}

// A tensor is an entry of the header. Its offsets are where its bytes start and end.
type tensor struct {
	name, dtype    string
	shape, offsets []int
}

// readSafetensors reads the header, which is JSON after its own length, and says where each array lies behind it.
func readSafetensors(in *bufio.Reader, options pointfile.Options) (*pointfile.Table, error) {
	const format, mostHeaderBytes = "safetensors file", 4 << 20
	file, err := pointfile.Whole(in, options)
	if err != nil {
		return nil, err
	}
	var prefix [8]byte
	if _, err := io.ReadFull(file, prefix[:]); err != nil {
		return nil, damaged(format, err)
	}
	length := int64(binary.LittleEndian.Uint64(prefix[:]))
	if length > mostHeaderBytes {
		return nil, errTooManyArrays
	}
	tensors, err := readTensors(jsontext.NewDecoder(io.LimitReader(file, length)))
	if err != nil {
		return nil, damaged(format, err)
	}
	if len(tensors) > mostArrays {
		return nil, errTooManyArrays
	}
	var arrays []array
	// Entries could share their bytes, and so hold more than the file does.
	room := newBudget(options.MaxBytes)
	for _, t := range tensors {
		if len(t.offsets) != 2 || t.offsets[1] < t.offsets[0] || int64(t.offsets[1]) > file.Size()-8-length {
			return nil, damaged(format, fmt.Errorf("%s lies outside it", t.name))
		}
		start, size := 8+length+int64(t.offsets[0]), int64(t.offsets[1]-t.offsets[0])
		a := array{name: t.name, open: func() (io.Reader, error) {
			return io.NewSectionReader(file, start, size), room.spend(uint64(size))
		}}
		a.Type, a.Shape = cmp.Or(safetensorsTypes[t.dtype], "?"+t.dtype), t.shape
		arrays = append(arrays, a)
	}
	slices.SortFunc(arrays, func(a, b array) int { return cmp.Compare(a.name, b.name) })
	return readChosen("safetensors", arrays, options)
}

// readTensors reads the header token by token, since encoding/json would not fit the page's download.
func readTensors(header *jsontext.Decoder) (tensors []tensor, _ error) {
	const nameDepth, fieldDepth, listDepth = 1, 2, 3
	var t tensor
	var field string
	for {
		token, err := header.ReadToken()
		if err != nil {
			return nil, err
		}
		depth := header.StackDepth()
		if depth == 0 {
			return tensors, nil
		}
		_, seen := header.StackIndex(depth)
		isKey := token.Kind() == '"' && seen%2 == 1
		switch {
		case depth == nameDepth && isKey:
			t = tensor{name: token.String()}
		case t.name == "__metadata__":
		case depth == nameDepth && token.Kind() == '}':
			tensors = append(tensors, t)
		case depth == fieldDepth && isKey:
			field = token.String()
		case depth == fieldDepth && field == "dtype":
			t.dtype = token.String()
		case depth == listDepth && token.Kind() != '[' && field == "shape":
			t.shape, err = appendCount(t.shape, token)
		case depth == listDepth && token.Kind() != '[' && field == "data_offsets":
			t.offsets, err = appendCount(t.offsets, token)
		}
		if err != nil {
			return nil, err
		}
	}
}

func appendCount(counts []int, token jsontext.Token) ([]int, error) {
	count, err := strconv.Atoi(token.String())
	if err != nil || count < 0 {
		return nil, errors.New("a length or an offset is no whole number")
	}
	return append(counts, count), nil
}
