package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
)

const mostImputations = 100_000

type imputeFlags struct {
	output string
	draws  int
	seed   *uint64
}

type imputeResult struct {
	Rows         int     `json:"rows"`
	RowsWithGaps int     `json:"rows_with_gaps"`
	Filled       int     `json:"filled"`
	Draws        int     `json:"draws,omitempty"`
	Seed         *uint64 `json:"seed,omitempty"`
	Output       string  `json:"output"`
}

func imputeCommand() *cobra.Command {
	var f imputeFlags
	cmd := &cobra.Command{
		Use:     "impute MODEL FILE -o FILE",
		Short:   "Fill a file's gaps, and change no other cell",
		Example: "  tubular impute model survey.csv -o filled.csv\n  tubular impute model survey.csv -o draws.csv --draws 20",
		Args:    argumentCount(2, 2),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.impute(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", standardStream, "the file to write, whose extension picks the format; - is standard output")
	flags.IntVar(&f.draws, "draws", 0, "write this many copies with the gaps drawn at random, counted in a column draw (default: one, with the best values)")
	f.seed = seedFlag(cmd)
	columnsFlag(cmd)
	deviceFlag(cmd)
	return cmd
}

func (f imputeFlags) impute(cmd *cobra.Command, name, path string) error {
	if cmd.Flags().Changed("draws") && (f.draws < 1 || f.draws > mostImputations) {
		return fmt.Errorf("--draws must be from 1 to %d", mostImputations)
	}
	if err := checkPointsPath(cmd, f.output, 0); err != nil {
		return err
	}
	model, err := openModel(cmd, name)
	if err != nil {
		return err
	}
	defer model.Close()
	conditional, err := models.AsConditional(model)
	if err != nil {
		return err
	}
	table, err := readFile(cmd, path, pointfile.Options{Cells: true, KeepText: true})
	if err != nil {
		return err
	}
	notes, err := model.Schema().MatchRows(table, inputName(path))
	if err != nil {
		return err
	}
	// The columns that the model lacks are kept, so only other names are worth a note.
	if !slices.Equal(table.Columns, model.Info().Columns) {
		notifyAll(cmd, notes)
	}
	if err := f.write(cmd, conditional, table); err != nil {
		return err
	}
	result := imputeResult{Rows: table.Points.Len(), Draws: f.draws, Output: f.output}
	result.Filled, result.RowsWithGaps = table.Gaps()
	if f.draws > 0 {
		result.Seed = f.seed
	}
	return report(cmd, result, result.write)
}

func (f imputeFlags) write(cmd *cobra.Command, model models.Conditional, table *pointfile.Table) error {
	if f.output != standardStream && !pointfile.HoldsText(f.output) && table.LeavesOutText() {
		return errors.New("the file has text that the model does not know, and this format holds only numbers; write .csv or .json")
	}
	noteNumbers(cmd, model.Schema(), f.output)
	filling, progress := models.Filling(cmd.Context(), model, f.draws, *f.seed), newProgress(cmd)
	defer progress.clear()
	complete := filling.Complete
	filling.Complete = func(rows cloud.Cloud, first int) (cloud.Cloud, error) {
		progress.update("imputing", float64(first)/float64(filling.Copies()*table.Points.Len()))
		return complete(rows, first)
	}
	return writeFile(cmd, f.output, func(w io.Writer, name string) error {
		// Standard output keeps a text table's own separator, as .txt does.
		if f.output == standardStream && table.Format == "table" {
			name = ".txt"
		}
		return table.Fill(w, name, filling)
	})
}

func (r imputeResult) write(w io.Writer) {
	fmt.Fprintf(w, "filled %d gaps in %d of %d rows", r.Filled, r.RowsWithGaps, r.Rows)
	if r.Seed != nil {
		fmt.Fprintf(w, ", in each of %d copies, seed %d", r.Draws, *r.Seed)
	}
	fmt.Fprintln(w)
}
