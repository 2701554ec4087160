//go:build !linux

package pointfile

func askHugePages([]byte) {}
