package main

import (
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/internal/atomicfile"
)

// inputFlags are the flags that name something to read, as every argument does.
var inputFlags = []string{"data", "labels", "from"}

// readsFile tells the files that a command reads, under any of their names.
func readsFile(cmd *cobra.Command, args []string) func(fs.FileInfo) bool {
	paths := slices.Clone(args)
	for _, name := range inputFlags {
		if cmd.Flags().Changed(name) {
			paths = append(paths, cmd.Flag(name).Value.String())
		}
	}
	var redirected fs.FileInfo
	if stdin, isFile := cmd.InOrStdin().(*os.File); isFile {
		redirected, _ = stdin.Stat()
	}
	return func(file fs.FileInfo) bool {
		return os.SameFile(redirected, file) || slices.ContainsFunc(paths, func(path string) bool {
			return atomicfile.AnyIs(filesReadFrom(path), file)
		})
	}
}

// filesReadFrom lists a model's files, a folder's images, or the one file that path names.
func filesReadFrom(path string) []string {
	if files := atomicfile.ModelFiles(path); files != nil {
		return files
	}
	return imagefile.Paths(path)
}
