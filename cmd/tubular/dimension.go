package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/figure"
)

// An array of more than streamedBytes is measured on disk.
const streamedBytes = 64 << 20

type dimensionFlags struct {
	output, plot, labels string
}

// dimensionReport is what `dimension` prints.
type dimensionReport struct {
	*dimension.Result
	*pointfile.Account
	LabelColumn string `json:"label_column,omitempty"`
	// table is nil for an array that stayed on disk.
	table *pointfile.Table
}

func dimensionCommand() *cobra.Command {
	var flags dimensionFlags
	cmd := &cobra.Command{
		Use:   "dimension FILE",
		Short: "Measure the intrinsic dimension of data, at each scale and point",
		Long: "Measure the intrinsic dimension: the number of directions in which the data varies near a point.\n" +
			"It comes with an interval, the noise, and its curve against scale. The columns' units do not matter.",
		Example: "  tubular dimension embeddings.npy --plot curve.png\n  tubular dimension table.csv --labels species -o local.csv",
		Args:    argumentCount(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runDimension(cmd, args[0], flags) },
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write each row's local dimension")
	cmd.Flags().StringVar(&flags.plot, "plot", "", "draw the dimension against scale, as PNG, SVG or PDF")
	cmd.Flags().StringVar(&flags.labels, "labels", "",
		"a column or a file of classes, each of which is measured too, or none (default: the file's column of labels)")
	columnsFlag(cmd)
	addModelForm(cmd, &flags)
	return cmd
}

// checkOutputs fails, before any long work, where -o or --plot could not be written.
func (flags dimensionFlags) checkOutputs(cmd *cobra.Command) error {
	if flags.output != "" {
		if err := checkPointsPath(cmd, flags.output, 1); err != nil {
			return err
		}
	}
	if flags.plot != "" {
		return figure.CheckPath(flags.plot)
	}
	return nil
}

func runDimension(cmd *cobra.Command, path string, flags dimensionFlags) error {
	if err := flags.checkOutputs(cmd); err != nil {
		return err
	}
	bar := newProgress(cmd)
	defer bar.clear()
	options := dimension.Options{Progress: bar.update}
	labels, err := flags.readLabels(cmd)
	if err != nil {
		return err
	}
	summary := dimensionReport{}
	if array, file := flags.openLargeArray(cmd, path, labels != nil); array != nil {
		defer file.Close()
		summary.Account = &array.Account
		summary.Result, err = dimension.Measure(cmd.Context(), array, options)
		if err == nil && labels != nil {
			err = summary.MeasureClasses(cmd.Context(), labels, options)
		}
		// The usual reader leaves out rows with gaps.
		if err != nil && !errors.Is(err, dimension.ErrNotFinite) {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if summary.Result == nil {
		summary, err = flags.measureTable(cmd, path, labels, options)
		if err != nil {
			return err
		}
	}
	var locals cloud.Cloud
	if flags.output != "" {
		locals, err = summary.PerRow(cmd.Context(), options)
		if err != nil {
			return err
		}
	}
	bar.clear()
	if err := flags.write(cmd, summary, locals); err != nil {
		return err
	}
	return report(cmd, summary, summary.print)
}

// readLabels returns nil unless --labels names a file, whose last column has them.
func (flags dimensionFlags) readLabels(cmd *cobra.Command) ([]string, error) {
	if info, err := os.Stat(flags.labels); err != nil || info.IsDir() {
		return nil, nil //nolint:nilerr // It names a column, then.
	}
	file, err := openFile(flags.labels)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cells, err := untilInterrupted(cmd.Context(), 0, func() (*pointfile.Table, error) {
		return pointfile.Read(file, pointfile.Options{Cells: true})
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flags.labels, err)
	}
	return dimension.LabelsIn(cells, cells.Points.Dim-1), nil
}

// openLargeArray returns nil unless the file is best left on disk, and the flags need none of its columns.
func (flags dimensionFlags) openLargeArray(cmd *cobra.Command, path string, labelsInFile bool) (*pointfile.Array, *os.File) {
	info, err := os.Stat(path)
	labelsInColumn := flags.labels != "" && flags.labels != dimension.NoLabels && !labelsInFile
	if err != nil || info.Size() < streamedBytes || cmd.Flags().Changed("columns") || labelsInColumn {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	array := pointfile.OpenArray(file, info.Size())
	if array == nil {
		_ = file.Close()
	}
	return array, file
}

func (flags dimensionFlags) measureTable(cmd *cobra.Command, path string, labels []string, options dimension.Options) (dimensionReport, error) {
	cells, err := readCells(cmd, path)
	if err != nil {
		return dimensionReport{}, err
	}
	column := flags.labels
	if labels != nil {
		column = dimension.NoLabels
	}
	data, err := dimension.Label(cells, column)
	if err != nil {
		return dimensionReport{}, fmt.Errorf("%s: %w", inputName(path), err)
	}
	if len(data.LeftOut) > 0 {
		notify(cmd, "%s: %s", inputName(path), data.Summary())
	}
	if labels != nil {
		data.SetLabels(labels)
	}
	result, err := data.Measure(cmd.Context(), options)
	if err != nil {
		return dimensionReport{}, fmt.Errorf("%s: %w", inputName(path), err)
	}
	return dimensionReport{result, &data.Account, data.LabelColumn, data.Table}, nil
}

// write saves the files that -o and --plot ask for.
func (flags dimensionFlags) write(cmd *cobra.Command, summary dimensionReport, locals cloud.Cloud) error {
	if flags.plot != "" {
		if err := plots.Dimension(flags.plot, summary.Result); err != nil {
			return err
		}
	}
	if flags.output == "" {
		return nil
	}
	if summary.table != nil {
		locals = summary.table.InFileRows(locals)
	}
	return writePoints(cmd, flags.output, []string{dimension.LocalColumn}, locals)
}
