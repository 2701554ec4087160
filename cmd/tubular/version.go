package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by build.sh, from git.
var release string

// version names the source that the program was built from, and what built it.
func version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
