// Package phasereport writes a phase analysis to a folder, as JSON, CSV files and one HTML page.
package phasereport

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/internal/atomicfile"
)

// PageFile is the page's name in the folder.
const PageFile = "report.html"

// StripsFile is the name of the strips of images, which only a model of images has.
const StripsFile = "strips.png"

const jsonFile = "phase.json"

// A Report is an analysis and its pictures.
type Report struct {
	phase.Report
	// Strips is a PNG file with a row of samples for each of StripStarts.
	Strips      []byte `json:"-"`
	StripStarts []int  `json:"strip_starts,omitempty"`
	strips      []Strip
}

// files lists what Save writes. The JSON comes first, as it marks the folder as a report's.
var files = []struct {
	name  string
	write func(Report, io.Writer) error
}{
	{jsonFile, func(r Report, w io.Writer) error { return json.NewEncoder(w).Encode(r) }},
	{"shares.csv", asCSV(Report.shareRows)},
	{"ridges.csv", asCSV(Report.ridgeRows)},
	{"sweep.csv", asCSV(Report.sweepRows)},
	{"transitions.csv", asCSV(Report.transitionRows)},
	{"table.csv", asCSV(Report.tableRows)},
	{"field.csv", asCSV(Report.fieldRows)},
	{"edge.csv", asCSV(Report.edgeRows)},
	{"thermodynamics.csv", asCSV(Report.stateRows)},
	{PageFile, Report.writePage},
}

// MakeFolder makes dir, and fails where Save could not write there or would replace anything but an
// earlier report. The function that it returns removes a new folder again, if that is still empty.
func MakeFolder(dir string) (tidy func(), err error) {
	if err := checkContents(dir); err != nil {
		return nil, err
	}
	_, absent := os.Stat(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w; choose another", dir, errors.Unwrap(err))
	}
	tidy = func() {
		if absent != nil {
			_ = os.Remove(dir)
		}
	}
	for _, name := range fileNames() {
		if err := atomicfile.Check(filepath.Join(dir, name)); err != nil {
			tidy()
			return nil, err
		}
	}
	return tidy, nil
}

func fileNames() []string {
	names := []string{StripsFile}
	for _, file := range files {
		names = append(names, file.name)
	}
	return names
}

func checkContents(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; give -o a folder", dir)
	}
	var earlier Report
	contents, err := os.ReadFile(filepath.Join(dir, jsonFile))
	if err == nil && json.Unmarshal(contents, &earlier) == nil && earlier.Denoiser != "" {
		return nil
	}
	for _, name := range fileNames() {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s holds a %s that is not from an earlier report; choose another folder", dir, name)
		}
	}
	return nil
}

// Save writes every file, even one without rows, so that none is left from an earlier report.
// If it fails, the earlier report stays whole.
func (r Report) Save(dir string) error {
	var all []atomicfile.File
	for _, file := range files {
		all = append(all, atomicfile.File{Path: filepath.Join(dir, file.name), Write: func(w io.Writer) error { return file.write(r, w) }})
	}
	if r.Strips != nil {
		return atomicfile.WriteAll(append(all, atomicfile.Holding(filepath.Join(dir, StripsFile), r.Strips))...)
	}
	if err := atomicfile.WriteAll(all...); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(dir, StripsFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// A rowWriter takes one row of a CSV file. A nil cell is left empty.
type rowWriter func(cells ...any)

func asCSV(rows func(Report, rowWriter)) func(Report, io.Writer) error {
	return func(r Report, w io.Writer) error {
		writer := csv.NewWriter(w)
		rows(r, func(cells ...any) {
			record := make([]string, len(cells))
			for i, cell := range cells {
				if cell != nil {
					record[i] = fmt.Sprint(cell)
				}
			}
			_ = writer.Write(record) // Error, below, reports it.
		})
		writer.Flush()
		return writer.Error()
	}
}
