package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/internal/testfiles"
)

// A realTable is a file of the shared data, or one that scikit-learn or statsmodels bundles.
type realTable struct {
	name    string
	bundled bool
	// budget is each side's, in CPU seconds. Two minutes on two cores are 240.
	budget float64
}

var realTables = []realTable{
	{"diamonds", false, 240}, {"penguins", false, 40}, {"mpg", false, 40},
	{"seattle-weather", false, 40}, {"wine", false, 40}, {"cancer", false, 40},
	// Nothing is tuned on these.
	{"diabetes", true, 40}, {"anes96", true, 40}, {"fair", true, 40},
}

var tableSamplers, tableImputers = []string{"mixture", "forest", "tvae", "copula"}, []string{"neighbours", "trees"}

const peerSamples = 10_000

// A tableSide holds what one side took, and how its samples or filled gaps scored.
type tableSide struct {
	name string
	// Seconds are the CPU's, for training, and Rate is in samples a CPU second.
	Seconds, Rate float64
	Setting       string
	AUC, Copies   float64
	HeldOutCopies float64  `json:"held_out_copies"`
	WrongLabels   *float64 `json:"wrong_labels"`
	RMSE, MAE     float64
	Coverage      *float64
}

// A tableBench keeps the peers' results in its table's folder, so that none runs twice. Remove a file to measure afresh.
type tableBench struct {
	realTable
	ctx         context.Context
	python, dir string
	// mostSeconds lowers Tubular's budget, and keptOnly leaves out the peers that have not run yet.
	mostSeconds float64
	keptOnly    bool
}

func benchTables(ctx context.Context, args []string) error {
	b, flags := tableBench{ctx: ctx}, flag.NewFlagSet("tables", flag.ContinueOnError)
	flags.Float64Var(&b.mostSeconds, "seconds", 240, "the most CPU seconds that Tubular trains for")
	flags.BoolVar(&b.keptOnly, "kept", false, "run no peer, and show those whose results are kept")
	if err := flags.Parse(args); err != nil {
		return err
	}
	for _, name := range flags.Args() {
		if !slices.ContainsFunc(realTables, func(table realTable) bool { return table.name == name }) {
			return fmt.Errorf("there is no table %q; bench/tables.go lists them", name)
		}
	}
	dir, err := workFolder("tables")
	if err != nil {
		return err
	}
	b.python, err = pinnedPython(ctx, dir, "tables_requirements.txt")
	if err != nil {
		return err
	}
	// Threads that wait for one another would add to the peers' CPU seconds.
	if err := os.Setenv("OMP_NUM_THREADS", "1"); err != nil {
		return err
	}
	var imputed [][]any
	printHeader("table", "side", "AUC", "copies, %", "held-out rows', %", "CPU seconds to train", "rows a CPU second", "setting")
	for _, table := range realTables {
		if flags.NArg() > 0 && !slices.Contains(flags.Args(), table.name) {
			continue
		}
		b.realTable, b.dir = table, filepath.Join(dir, table.name)
		samplers, imputers, err := b.measure()
		if err != nil {
			return err
		}
		for _, s := range samplers {
			printRow(table.name, s.name, s.AUC, 100*s.Copies, 100*s.HeldOutCopies, s.Seconds, s.Rate, s.Setting)
		}
		for _, s := range imputers {
			imputed = append(imputed, []any{table.name, s.name, s.RMSE, s.MAE, percentCell(s.WrongLabels), percentCell(s.Coverage)})
		}
	}
	printHeader("table", "side", "RMS error", "mean error", "wrong labels, %", "in the 90% interval, %")
	for _, row := range imputed {
		printRow(row...)
	}
	return nil
}

func percentCell(share *float64) any {
	if share == nil {
		return ""
	}
	return 100 * *share
}

func (b tableBench) path(name string) string { return filepath.Join(b.dir, name) }

// script decodes what a script prints into result. The named file keeps that, and saves running it again.
func (b tableBench) script(name string, result any, script string, args ...string) error {
	printed, err := os.ReadFile(b.path(name))
	if err != nil {
		fmt.Fprintln(os.Stderr, "measuring", b.name, name)
		_, err = runProcess(b.ctx, (*json.RawMessage)(&printed), b.python, append([]string{peerScript(script)}, args...)...)
		if err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(b.path(name), printed); err != nil {
			return err
		}
	}
	return json.Unmarshal(printed, result)
}

// score judges the file STEM.csv as samples, as filled gaps or as draws.
func (b tableBench) score(side *tableSide, what, stem string) error {
	return b.script(stem+".score.json", side, "table_score.py", what, b.dir, b.path(stem+".csv"))
}

func (b tableBench) measure() (samplers, imputers []tableSide, err error) {
	source := b.name
	if !b.bundled {
		source = testfiles.DataPath(filepath.Join("tables", b.name+".csv"))
	}
	if err := os.MkdirAll(b.dir, 0o777); err != nil {
		return nil, nil, err
	}
	if err := b.script("split.json", new(any), "table_data.py", source, b.dir); err != nil {
		return nil, nil, err
	}
	ours, err := b.tubular()
	if err != nil {
		return nil, nil, err
	}
	samplers, err = b.peers(tableSamplers, "table_samplers.py", "samples", fmt.Sprint(b.budget), strconv.Itoa(peerSamples))
	if err != nil {
		return nil, nil, err
	}
	imputers, err = b.peers(tableImputers, "table_imputers.py", "filled")
	return slices.Insert(samplers, 0, ours), slices.Insert(imputers, 0, ours), err
}

func (b tableBench) peers(names []string, script, scoredAs string, args ...string) (sides []tableSide, _ error) {
	for _, name := range names {
		if b.keptOnly && modified(b.path(name+".json")) == 0 {
			continue
		}
		side := tableSide{name: name}
		if err := b.script(name+".json", &side, script, append([]string{name, b.dir}, args...)...); err != nil {
			return nil, err
		}
		if err := b.score(&side, scoredAs, name); err != nil {
			return nil, err
		}
		sides = append(sides, side)
	}
	return sides, nil
}
