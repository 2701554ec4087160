package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
)

// An overview is the one table of every feature through every interface.
type overview struct {
	ctx context.Context
	dir string
	// pythonOnly leaves out the peers and the other interfaces, and smallOnly each feature's larger inputs.
	pythonOnly, smallOnly bool
	hasOrders             bool
}

// A timer does a job once, and says what that took.
type timer func() (cost, error)

// A row is one feature on one input. An interface that does not offer it has no timer.
type row struct {
	feature, input                       string
	library, command, python, rest, page timer
	// peer is nil where no other program does the job. The Go API is then the others' baseline.
	peer *peer
}

// A peer is timed twice over: its whole process for the command, and its work after the imports for the rest.
type peer struct {
	name string
	run  func() (whole, inside float64, err error)
}

type feature struct {
	name string
	rows func(*overview) error
}

// quickFeatures have no peer here, and take a few minutes in all.
func quickFeatures() []feature {
	return []feature{
		{"dimension", dimensionRows}, {"scale", scaleRows}, {"mesh", meshRows}, {"embed", embedRows}, {"geodesic", geodesicRows},
		{"table", tableTrainingRows}, {"conditions", conditionRows}, {"impute", imputeRows}, {"evaluate", evaluateRows},
		{"rotations", rotationRows}, {"maps", mapRows}, {"import", importRows}, {"classes", classRows},
	}
}

func peeredFeatures() []feature {
	return []feature{
		{"start", startRows}, {"read", readRows}, {"write", writeRows}, {"radius", radiusRows}, {"tube", tubeRows}, {"equation", equationRows},
		{"distance", distanceRows}, {"curvature", curvatureRows}, {"phase", phaseRows}, {"train", trainingRows}, {"export", exportRows},
		{"sample", sampleRows}, {"likelihood", likelihoodRows}, {"networks", networkRows},
	}
}

// chooseFeatures takes the names of features, or of their two groups. No name means all.
func chooseFeatures(names []string) (chosen []feature, _ error) {
	all := slices.Concat(peeredFeatures(), quickFeatures())
	if len(names) == 0 {
		return all, nil
	}
	known := map[string][]feature{"peered": peeredFeatures(), "quick": quickFeatures()}
	for _, f := range all {
		known[f.name] = []feature{f}
	}
	for _, name := range names {
		if known[name] == nil {
			return nil, fmt.Errorf("there is no feature %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		chosen = append(chosen, known[name]...)
	}
	return chosen, nil
}

// benchOverview prints the rows of the named features, or of all.
func benchOverview(ctx context.Context, args []string) error {
	o := &overview{ctx: ctx}
	flags := flag.NewFlagSet("overview", flag.ContinueOnError)
	flags.BoolVar(&o.pythonOnly, "python", false, "time only Python")
	flags.BoolVar(&o.smallOnly, "small", false, "take only each feature's smallest input")
	if err := flags.Parse(args); err != nil {
		return err
	}
	chosen, err := chooseFeatures(flags.Args())
	if err != nil {
		return err
	}
	o.dir, err = workFolder("overview")
	if err != nil {
		return err
	}
	printHeader("Feature", "Input", "Peer: its work; its process", "Go API", "Command", "Python", "REST", "Browser")
	for _, f := range chosen {
		if err := f.rows(o); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

// sizes are those of a feature's inputs, the smallest first.
func (o *overview) sizes(all ...int) []int {
	if o.smallOnly {
		return all[:1]
	}
	return all
}

// printSizes prints a row for a small input and for a large one.
func (o *overview) printSizes(small, large int, makeRow func(n int) (row, error)) error {
	for _, n := range o.sizes(small, large) {
		r, err := makeRow(n)
		if err != nil {
			return err
		}
		if err := o.print(r); err != nil {
			return err
		}
	}
	return nil
}

// print times a row, the peer first.
func (o *overview) print(r row) error {
	cells := []any{r.feature, r.input, "none"}
	if o.pythonOnly {
		if r.python == nil {
			return nil
		}
		r, cells[2] = row{feature: r.feature, input: r.input, python: r.python}, ""
	}
	var whole, inside float64
	if r.peer != nil {
		var insides []float64
		spent, err := typical(func() (cost, error) {
			whole, inside, err := r.peer.run()
			insides = append(insides, inside)
			return cost{seconds: whole}, err
		})
		if err != nil {
			return err
		}
		whole, inside = spent.seconds, slices.Min(insides)
		cells[2] = fmt.Sprintf("%s: %s; %s", r.peer.name, duration(inside), duration(whole))
	}
	for i, measure := range []timer{r.library, r.command, r.python, r.rest, r.page} {
		if measure == nil {
			cells = append(cells, "")
			continue
		}
		spent, err := typical(measure)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", r.feature, r.input, err)
		}
		cells = append(cells, spent.cell([]float64{inside, whole, inside, inside, inside}[i], r.peer != nil))
		if inside == 0 {
			whole, inside = spent.seconds, spent.seconds
		}
	}
	printRow(cells...)
	return nil
}

// typical repeats a short job, up to five times and while under a second in all, and gives its quickest run.
func typical(measure timer) (cost, error) {
	var runs []cost
	for total := 0.0; len(runs) < 5 && total < 1; {
		spent, err := measure()
		if err != nil {
			return cost{}, err
		}
		runs, total = append(runs, spent), total+spent.seconds
	}
	return slices.MinFunc(runs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) }), nil
}

// cell gives the time, the peak memory and the speed-up, which is bold where a peer is not beaten twice over.
func (c cost) cell(baseline float64, isPeer bool) string {
	cell := duration(c.seconds)
	if c.megabytes > 0 {
		cell += fmt.Sprintf(", %.0f MB", c.megabytes)
	}
	ratio := baseline / c.seconds
	switch speedUp := twoDigits(ratio) + "×"; {
	case baseline == 0:
		return cell
	case !isPeer:
		return cell + ", (" + speedUp + ")"
	case ratio < 2:
		return cell + ", **" + speedUp + "**"
	default:
		return cell + ", " + speedUp
	}
}

func duration(seconds float64) string {
	if seconds < 0.9995 {
		return twoDigits(1000*seconds) + " ms"
	}
	return twoDigits(seconds) + " s"
}

func twoDigits(value float64) string {
	switch {
	case value >= 9.95:
		return fmt.Sprintf("%.0f", value)
	case value >= 0.995:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2g", value)
}

func (o *overview) path(name string) string { return filepath.Join(o.dir, name) }

// file writes points in the format of the name's extension, and returns the path.
func (o *overview) file(name string, points cloud.Cloud) (string, error) {
	return o.path(name), writeCloud(o.path(name), points)
}

// count writes a number with a comma between its thousands.
func count(n int, things string) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + things
}
