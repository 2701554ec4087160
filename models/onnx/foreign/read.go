package foreign

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/models/onnx/internal/walk"
)

const (
	// mostBytes leaves room, below the 2 GiB of one ONNX file and of a model's folder, for the rest of the model.
	mostBytes = 2<<30 - 32<<20
	// leastOpset has every operation that Wrap adds.
	leastOpset = 11
)

var errTooLarge = errors.New("its weights take more than the 2 GiB that a model may have, in float32")

// A Network is an ONNX file with all its weights in memory, in float32.
type Network struct {
	file *protos.ModelProto
	ports
	// Weights counts the numbers in its arrays.
	Weights int
	// Convolves says that it has a convolution.
	Convolves bool
}

// Read loads an ONNX file. Weights that it keeps in other files are read only from its own folder.
func Read(path string) (*Network, error) {
	contents, err := readPlain(path)
	if err != nil {
		return nil, err
	}
	file := new(protos.ModelProto)
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(contents, file); err != nil || file.Graph == nil {
		return nil, errors.New("it is not an ONNX file; write one with torch.onnx.export or Optimum")
	}
	isRecent := func(set *protos.OperatorSetIdProto) bool {
		return (set.Domain == "" || set.Domain == "ai.onnx") && set.Version >= leastOpset
	}
	if !slices.ContainsFunc(file.OpsetImport, isRecent) {
		return nil, fmt.Errorf("its opset is older than %d; export it again with a newer opset_version", leastOpset)
	}
	// A refusal need not wait for gigabytes of weights.
	n := &Network{file: file}
	n.ports, err = findPorts(file.Graph)
	if err != nil {
		return nil, err
	}
	if err := loadExternal(file, filepath.Dir(path), mostBytes-int64(len(contents))); err != nil {
		return nil, err
	}
	widenHalves(file)
	if proto.Size(file) > mostBytes {
		return nil, errTooLarge
	}
	walk.All(file, func(tensor *protos.TensorProto) {
		if tensor.DataType == float && len(tensor.Dims) > 0 {
			n.Weights += len(tensor.RawData)/4 + len(tensor.FloatData)
		}
	})
	walk.All(file, func(node *protos.NodeProto) { n.Convolves = n.Convolves || node.OpType == "Conv" })
	return n, nil
}

func readPlain(path string) ([]byte, error) {
	// Opening a named pipe would wait for ever.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file; name the network's .onnx file")
	case info.Size() > mostBytes:
		return nil, errTooLarge
	}
	return os.ReadFile(path)
}

// loadExternal brings external data, of at most so many bytes, into the file.
func loadExternal(file *protos.ModelProto, dir string, room int64) error {
	var external []*protos.TensorProto
	walk.All(file, func(tensor *protos.TensorProto) {
		if tensor.DataLocation != protos.TensorProto_DEFAULT || len(tensor.ExternalData) > 0 {
			external = append(external, tensor)
		}
	})
	if external == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, tensor := range external {
		place := map[string]string{}
		for _, entry := range tensor.ExternalData {
			place[entry.Key] = entry.Value
		}
		tensor.RawData, err = readExternal(root, place, room)
		if err != nil {
			return fmt.Errorf("it keeps weights in %.200q: %w", place["location"], err)
		}
		tensor.DataLocation, tensor.ExternalData = protos.TensorProto_DEFAULT, nil
		room -= int64(len(tensor.RawData))
	}
	return nil
}

// readExternal reads the bytes at a location, offset and length. The root refuses every link that leads out of it.
func readExternal(root *os.Root, place map[string]string, room int64) ([]byte, error) {
	name := place["location"]
	if !filepath.IsLocal(name) {
		return nil, errors.New("weights are read only from the network's own folder; save it again with its weights beside it")
	}
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("that file is missing; copy it into the network's folder")
	case errors.Is(err, fs.ErrPermission):
		return nil, fs.ErrPermission
	case err != nil:
		return nil, errors.New("that is a link, and weights are read only from the network's own folder; Hugging Face's cache " +
			"is made of such links, so fetch the model with 'hf download NAME --local-dir DIR', or copy its folder with 'cp -rL'")
	case !info.Mode().IsRegular():
		return nil, errors.New("that is not a plain file")
	}
	offset, length, err := span(place, info.Size())
	if err != nil {
		return nil, err
	}
	if length > room {
		return nil, errTooLarge
	}
	source, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	data := make([]byte, length)
	_, err = io.ReadFull(io.NewSectionReader(source, offset, length), data)
	return data, err
}

// span reads an offset and a length, which are by default the start and the rest of a file of some size.
func span(place map[string]string, size int64) (offset, length int64, err error) {
	number := func(key string, usual int64) int64 {
		if place[key] == "" {
			return usual
		}
		value, err := strconv.ParseInt(place[key], 10, 64)
		if err != nil {
			return -1
		}
		return value
	}
	offset = number("offset", 0)
	length = number("length", size-offset)
	if offset < 0 || length < 0 || offset > size || length > size-offset {
		return 0, 0, errors.New("that file is shorter than the network says; copy it again")
	}
	return offset, length, nil
}
