package main

import (
	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/pointfile"
)

// alignColumns is the Align of a table read from path, and says so if that moves its columns.
func alignColumns(cmd *cobra.Command, table *pointfile.Table, path string, dim int, names []string, other string) error {
	reordered, err := table.Align(path, dim, names, other)
	if reordered {
		notify(cmd, "%s has the columns of %s in another order; matching them by name", path, other)
	}
	return err
}
