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
	// Strips is a PNG file with a row of decoded samples for each of StripStarts.
	Strips      []byte `json:"-"`
	StripStarts []int  `json:"strip_starts,omitempty"`
}

// files lists what Save writes. The JSON comes first, as it marks the folder as a report's.
var files = []struct {
	name  string
	write func(Report, io.Writer) error
}{
	{jsonFile, func(r Report, w io.Writer) error { return json.NewEncoder(w).Encode(r) }},
	{"shares.csv", asCSV(Report.shareRows)},
	{"sweep.csv", asCSV(Report.sweepRows)},
	{"transitions.csv", asCSV(Report.transitionRows)},
	{"table.csv", asCSV(Report.tableRows)},
	{"field.csv", asCSV(Report.fieldRows)},
	{"edge.csv", asCSV(Report.edgeRows)},
	{"thermodynamics.csv", asCSV(Report.stateRows)},
	{PageFile, Report.writePage},
}

// CheckFolder fails where Save would replace anything but an earlier report.
func CheckFolder(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; give -o a folder", dir)
	}
	var earlier Report
	if contents, err := os.ReadFile(filepath.Join(dir, jsonFile)); err == nil && json.Unmarshal(contents, &earlier) == nil && earlier.Denoiser != "" {
		return nil
	}
	names := []string{StripsFile}
	for _, file := range files {
		names = append(names, file.name)
	}
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s holds a %s that is not from an earlier report; choose another folder", dir, name)
		}
	}
	return nil
}

// Save writes every file, even one without rows, so that none is left from an earlier report.
func (r Report) Save(dir string) error {
	for _, file := range files {
		if err := atomicfile.Write(filepath.Join(dir, file.name), func(w io.Writer) error { return file.write(r, w) }); err != nil {
			return err
		}
	}
	if r.Strips != nil {
		return atomicfile.WriteBytes(filepath.Join(dir, StripsFile), r.Strips)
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
