package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/pointfile"
	_ "github.com/tubular/tubular/geometry/pointfile/moreformats" // Files may be Parquet, xlsx and the like.
	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/internal/memory"
	"github.com/tubular/tubular/plots/figure"
)

// standardStream is the path that stands for standard input, or for CSV on standard output.
const standardStream = "-"

func outputName(path string) string {
	if path == standardStream {
		return "standard output"
	}
	return path
}

// columnsFlag adds --columns, which readPoints obeys.
func columnsFlag(cmd *cobra.Command) {
	cmd.Flags().StringSlice("columns", nil,
		"the coordinates, by name, number or range, such as x,y,z or 3-9 (default: every column of measurements)")
}

func inputName(path string) string {
	if path == standardStream {
		return "standard input"
	}
	return path
}

// readPoints reads a file of points, and says on standard error if any part of it, such as a row with a gap, was left out.
func readPoints(cmd *cobra.Command, path string) (*pointfile.Table, error) {
	return readFile(cmd, path, pointfile.Options{SkipGaps: true})
}

// readCells reads every column of a file, for a Schema to match or to infer.
func readCells(cmd *cobra.Command, path string) (*pointfile.Table, error) {
	return readFile(cmd, path, pointfile.Options{SkipGaps: true, Cells: true})
}

// readFile adds the command's flags and the machine's limits to the options.
func readFile(cmd *cobra.Command, path string, options pointfile.Options) (*pointfile.Table, error) {
	in, name := cmd.InOrStdin(), inputName(path)
	if path != standardStream {
		file, err := openFile(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
		options.Beside = pointfile.InFolder(filepath.Dir(path))
	}
	table, err := readFrom(cmd, in, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(table.LeftOut) > 0 && !options.Cells {
		notify(cmd, "%s: %s", name, table.Summary())
	}
	return table, nil
}

func readFrom(cmd *cobra.Command, in io.Reader, options pointfile.Options) (*pointfile.Table, error) {
	options.Columns, _ = cmd.Flags().GetStringSlice("columns")
	most := int(min(pointfile.DefaultMaxValues, memory.Reading.MostValues()))
	options.MaxValues = most
	if group, _ := cmd.Flags().GetString("group"); group != noGroups {
		options.Group = group
	}
	table, err := untilInterrupted(cmd.Context(), 0, func() (*pointfile.Table, error) { return pointfile.Read(in, options) })
	if err == nil {
		err = memory.Reading.Check(table.Points.Len(), table.Points.Dim)
	} else if errors.Is(err, pointfile.ErrTooLarge) && most < pointfile.DefaultMaxValues {
		err = fmt.Errorf("%w, or allow more memory than %d MB", err, memory.Room()/1e6)
	}
	if err != nil {
		return nil, withoutPath(err)
	}
	return table, nil
}

func openFile(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file of points, such as a .csv or .npy", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check its name and permissions", cmp.Or(path, `""`), withoutPath(err))
	}
	return file, nil
}

// withoutPath strips the operation and path from a system error, for a message that has its own.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// checkPointsPath fails, before any long work, where points of dimension dim could not be written
// to path. A dim of 0 stands for one that is not known yet.
func checkPointsPath(cmd *cobra.Command, path string, dim int) error {
	if path == standardStream {
		if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
			return errors.New("the points and --json cannot share standard output; give -o a file")
		}
		return nil
	}
	if path == "" {
		return errors.New("-o is empty; name a file to write")
	}
	if err := pointfile.CheckName(path, dim); err != nil {
		if cmd.Flags().Lookup("plot") != nil && (figure.IsName(path) || imagefile.IsName(path)) {
			return fmt.Errorf("-o writes numbers, and %s names a picture; use --plot for that", path)
		}
		return err
	}
	return atomicfile.Check(path)
}

// writePoints writes a file of points, whole or not at all. columns may be nil.
func writePoints(cmd *cobra.Command, path string, columns []string, points cloud.Cloud) error {
	return writeCells(cmd, path, columns, nil, points)
}

// writeCells is writePoints for columns that may hold labels or dates. forms may be nil.
func writeCells(cmd *cobra.Command, path string, columns []string, forms []pointfile.Form, points cloud.Cloud) error {
	return streamPoints(cmd, path, columns, forms, points.Len(), points.Dim, func(write func(cloud.Cloud) error) error {
		return write(points)
	})
}

// A producer hands its rows to write, a batch at a time.
type producer func(write func(cloud.Cloud) error) error

// streamPoints is writeCells for so many rows from a producer.
// The path is checked and opened before produce is called. Once the points have gone to standard
// output, whatever else the command prints goes to standard error.
func streamPoints(cmd *cobra.Command, path string, columns []string, forms []pointfile.Form, rows, dim int, produce producer) error {
	if err := checkPointsPath(cmd, path, dim); err != nil {
		return err
	}
	return writeFile(cmd, path, func(w io.Writer, name string) error {
		writer, err := pointfile.NewFormWriter(w, name, columns, forms, rows, dim)
		if err != nil {
			return err
		}
		if err := produce(writer.Write); err != nil {
			return err
		}
		return writer.Close()
	})
}

// writeFile has stream write a file, whole or not at all, or standard output, whose name it is told is .csv.
func writeFile(cmd *cobra.Command, path string, stream func(w io.Writer, name string) error) error {
	if path == standardStream {
		defer cmd.SetOut(cmd.ErrOrStderr())
		return stream(cmd.OutOrStdout(), ".csv")
	}
	return atomicfile.Write(path, func(w io.Writer) error { return stream(w, path) })
}

// alignColumns is the Align of a table read from path, and says which column it took as what.
func alignColumns(cmd *cobra.Command, table *pointfile.Table, path string, dim int, names []string, other string) error {
	note, err := table.Align(path, dim, names, other)
	if note != "" {
		notify(cmd, "%s", note)
	}
	return err
}
