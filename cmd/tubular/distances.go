package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/pointfile"
)

// metricFlags adds the flags that say what a file of distances holds.
func metricFlags(cmd *cobra.Command) *metric.Options {
	var options metric.Options
	cmd.Flags().BoolVar(&options.Matrix, "matrix", false, "insist that the file is a distance matrix")
	cmd.Flags().BoolVar(&options.Edges, "edges", false,
		"insist that the rows are a graph's edges; --edges=false insists that they are points")
	return &options
}

// readMetric reads a list of edges, a distance matrix or a cloud.
func readMetric(cmd *cobra.Command, path string, options metric.Options) (*metric.Data, error) {
	extension := filepath.Ext(strings.TrimSuffix(path, ".gz"))
	switch {
	case cmd.Flags().Changed("edges"):
		options.NoEdges = !options.Edges
	case !options.Matrix:
		options.Edges = extension == ".edges" || extension == ".edgelist"
	}
	options.Note = func(text string) { notify(cmd, "%s: %s", inputName(path), text) }
	again, err := rereadable(cmd, path)
	if err != nil {
		return nil, err
	}
	defer again.close()
	data, err := metric.Read(func(o pointfile.Options) (*pointfile.Table, error) {
		return readFrom(cmd, again.fromStart(), o)
	}, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", inputName(path), err)
	}
	return data, nil
}

// A rereader gives a file from its start as often as it is asked. It keeps what a pipe has given.
type rereader struct {
	in    io.Reader
	seen  bytes.Buffer
	close func()
}

func rereadable(cmd *cobra.Command, path string) (*rereader, error) {
	if path == standardStream {
		return &rereader{in: io.MultiReader(cmd.InOrStdin()), close: func() {}}, nil
	}
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	return &rereader{in: file, close: func() { _ = file.Close() }}, nil
}

func (r *rereader) fromStart() io.Reader {
	if file, isFile := r.in.(*os.File); isFile {
		if _, err := file.Seek(0, io.SeekStart); err == nil {
			return file
		}
	}
	return io.MultiReader(bytes.NewReader(r.seen.Bytes()), io.TeeReader(r.in, &r.seen))
}
