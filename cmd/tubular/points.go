package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/atomicfile"
)

// standardStream is the path that stands for standard input, or for CSV on standard output.
const standardStream = "-"

// columnsFlag adds --columns, which readPoints obeys.
func columnsFlag(cmd *cobra.Command) {
	cmd.Flags().StringSlice("columns", nil, "the coordinates, by name, number or range, such as x,y,z or 3-9 (default: every column of measurements)")
}

// readPoints reads a file of points, and says on standard error if any part of it was left out.
func readPoints(cmd *cobra.Command, path string) (*pointfile.Table, error) {
	in, name := cmd.InOrStdin(), "standard input"
	if path != standardStream {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, withoutPath(err))
		}
		defer file.Close()
		in, name = file, path
	}
	columns, _ := cmd.Flags().GetStringSlice("columns")
	table, err := readUntilCancelled(cmd.Context(), in, pointfile.Options{Columns: columns})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	if len(table.LeftOut) > 0 {
		notify(cmd, "%s: %s", name, table.Summary())
	}
	return table, nil
}

// withoutPath strips the operation and path from a system error, for a message that has its own.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// readUntilCancelled returns on Ctrl-C even while a terminal or a pipe has nothing to give.
func readUntilCancelled(ctx context.Context, in io.Reader, options pointfile.Options) (*pointfile.Table, error) {
	var table *pointfile.Table
	finished := make(chan error, 1)
	go func() {
		var err error
		table, err = pointfile.Read(in, options)
		finished <- err
	}()
	select {
	case err := <-finished:
		return table, cmp.Or(ctx.Err(), err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
	if err := pointfile.CheckName(path, dim); err != nil {
		return err
	}
	return cmp.Or(checkNotRead(path, cmd.Flags().Args()...), checkFilePath(path))
}

// checkNotRead fails where writing path would replace one of a command's inputs.
func checkNotRead(path string, inputs ...string) error {
	if existing, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if source, err := os.Stat(input); err == nil && os.SameFile(existing, source) {
				return fmt.Errorf("writing %s would replace a file that is being read; name another", path)
			}
		}
	}
	return nil
}

// checkFilePath fails where path is a folder, or lies in one that does not exist.
func checkFilePath(path string) error {
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s; make it first", path, filepath.Dir(path))
	}
	switch existing, err := os.Stat(path); {
	case err != nil:
	case existing.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder; name a file", path)
	case existing.Mode().Perm()&0o222 == 0:
		// Renaming a new file over it would get round the protection.
		return fmt.Errorf("cannot write %s: it is read-only; name another file", path)
	case !existing.Mode().IsRegular():
		return nil
	}
	// Only an attempt shows whether the folder takes a new file.
	abandoned := errors.New("abandoned")
	if err := atomicfile.Write(path, func(io.Writer) error { return abandoned }); !errors.Is(err, abandoned) {
		return fmt.Errorf("%w; choose another folder", err)
	}
	return nil
}

// writePoints writes a file of points, whole or not at all. columns may be nil.
func writePoints(cmd *cobra.Command, path string, columns []string, points cloud.Cloud) error {
	return streamPoints(cmd, path, columns, points.Len(), points.Dim, func(write func(cloud.Cloud) error) error {
		return write(points)
	})
}

// streamPoints is writePoints for rows points that produce hands to write a batch at a time.
// The path is checked and opened before produce is called. Once the points have gone to standard
// output, whatever else the command prints goes to standard error.
func streamPoints(cmd *cobra.Command, path string, columns []string, rows, dim int, produce func(write func(cloud.Cloud) error) error) error {
	if err := checkPointsPath(cmd, path, dim); err != nil {
		return err
	}
	stream := func(w io.Writer, name string) error {
		writer, err := pointfile.NewWriter(w, name, columns, rows, dim)
		if err != nil {
			return err
		}
		if err := produce(writer.Write); err != nil {
			return err
		}
		return writer.Close()
	}
	if path == standardStream {
		defer cmd.SetOut(cmd.ErrOrStderr())
		return stream(cmd.OutOrStdout(), ".csv")
	}
	return atomicfile.Write(path, func(w io.Writer) error { return stream(w, path) })
}
