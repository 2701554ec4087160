package moreformats

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"

	"github.com/tubular/tubular/geometry/pointfile"
)

var errNotInPage = errors.New("the page does not read Parquet files or workbooks; " +
	"run the command, as in tubular radius FILE, or save the points as .csv")

func readParquet(*bufio.Reader, pointfile.Options) (*pointfile.Table, error) {
	return nil, errNotInPage
}

func readWorkbook(*io.SectionReader, *zip.Reader, pointfile.Options) (*pointfile.Table, error) {
	return nil, errNotInPage
}

func inflateQuickly(*zip.Reader) {}
