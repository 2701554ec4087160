package main

import (
	"io"
	"os"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/atomicfile"
)

func readTable(path string) (*pointfile.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return pointfile.Read(file, pointfile.Options{})
}

func readCloud(path string) (cloud.Cloud, error) {
	table, err := readTable(path)
	if err != nil {
		return cloud.Cloud{}, err
	}
	return table.Points, nil
}

func writeCloud(path string, points cloud.Cloud) error {
	return atomicfile.Write(path, func(w io.Writer) error { return pointfile.Write(w, path, nil, points) })
}
