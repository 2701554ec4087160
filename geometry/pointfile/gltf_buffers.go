package pointfile

import (
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"strings"
)

// gltfScalars holds the types of number by their componentType.
var gltfScalars = map[int]scalar{5120: {'i', 1}, 5121: {'u', 1}, 5122: {'i', 2}, 5123: {'u', 2}, 5125: {'u', 4}, 5126: {'f', 4}}

// accessor is a list of vectors in a buffer.
type accessor struct {
	scalar
	data          []byte
	count, stride int
	// normalised says that whole numbers stand for shares of their type's largest.
	normalised bool
}

func (a accessor) at(item, component int) float64 {
	value := a.decode(a.data[item*a.stride+component*a.size:], false)
	switch {
	case !a.normalised || a.kind == 'f':
		return value
	case a.kind == 'u':
		return value / (math.Ldexp(1, 8*a.size) - 1)
	}
	return max(value/(math.Ldexp(1, 8*a.size-1)-1), -1)
}

// accessor returns the one of a number, which must have the given type, and checks that it lies within its buffer.
func (g *gltfReader) accessor(number jsonValue, kind string, components int) (a accessor, _ error) {
	described := g.document.get("accessors").at(number.whole(-1))
	if described.get("sparse").exists() {
		return a, unreadError("has a sparse accessor")
	}
	view := g.document.get("bufferViews").at(described.get("bufferView").whole(-1))
	a.scalar, a.count = gltfScalars[described.get("componentType").whole(0)], described.get("count").whole(0)
	a.stride, a.normalised = view.get("byteStride").whole(components*a.size), described.get("normalized").isTrue()
	if !view.exists() || described.get("type").text() != kind || a.size == 0 || a.count < 1 || a.stride < components*a.size {
		return a, invalidGLTF("a mesh without valid positions or indices")
	}
	buffer, err := g.buffer(view.get("buffer").whole(-1))
	if err != nil {
		return a, err
	}
	start, length := view.get("byteOffset").whole(0), view.get("byteLength").whole(-1)
	offset := described.get("byteOffset").whole(0)
	if min(start, length, offset) < 0 || start+length > len(buffer) || offset+(a.count-1)*a.stride+components*a.size > length {
		return a, invalidGLTF("a mesh that runs past the end of its buffer")
	}
	a.data = buffer[start+offset:]
	return a, nil
}

func (g *gltfReader) buffer(number int) (data []byte, err error) {
	if known, ok := g.buffers[number]; ok {
		return known, nil
	}
	uri := g.document.get("buffers").at(number).get("uri").text()
	switch {
	case uri == "" && number == 0:
		data = g.chunk
	case uri == "":
		err = invalidGLTF("a buffer without data")
	case strings.HasPrefix(uri, "data:"):
		_, encoded, _ := strings.Cut(uri, ";base64,")
		data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
		if err != nil {
			err = invalidGLTF("a buffer that is not valid base64")
		}
	default:
		data, err = g.bufferBeside(uri)
	}
	g.buffers[number] = data
	return data, err
}

// bufferBeside reads a buffer from the glTF file's own folder, or one within it.
func (g *gltfReader) bufferBeside(uri string) ([]byte, error) {
	const advice = "export the model as one .glb file"
	if g.options.Beside == nil {
		return nil, fmt.Errorf("the glTF file keeps its data in another file, %s, which did not come with it; %s", quoted(uri), advice)
	}
	file, err := g.options.Beside(uri)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s, which holds the glTF file's data (%s); put it beside that file, or %s",
			quoted(uri), printable(err.Error()), advice)
	}
	defer file.Close()
	data, err := io.ReadAll(&limitedReader{reader: file, read: g.bufferBytes, limit: g.options.MaxBytes})
	g.bufferBytes += int64(len(data))
	return data, err
}
