package main

import (
	"cmp"
	"context"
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
}

// A timer does a job once, and says what that took.
type timer func() (cost, error)

// A row is one feature on one input. An interface that does not offer it has no timer.
type row struct {
	feature, input               string
	library, command, rest, page timer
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

func features() []feature {
	return []feature{
		{"start", startRows}, {"read", readRows}, {"write", writeRows}, {"radius", radiusRows}, {"tube", tubeRows}, {"equation", equationRows},
		{"distance", distanceRows}, {"curvature", curvatureRows}, {"phase", phaseRows}, {"train", trainingRows}, {"export", exportRows},
		{"sample", sampleRows}, {"likelihood", likelihoodRows}, {"networks", networkRows},
	}
}

// benchOverview prints the rows of the named features, or of all.
func benchOverview(ctx context.Context, names []string) error {
	known := map[string]feature{}
	for _, f := range features() {
		known[f.name] = f
	}
	var chosen []feature
	for _, name := range names {
		if known[name].rows == nil {
			return fmt.Errorf("there is no feature %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		chosen = append(chosen, known[name])
	}
	if chosen == nil {
		chosen = features()
	}
	dir, err := workFolder("overview")
	if err != nil {
		return err
	}
	printHeader("Feature", "Input", "Peer: its work; its process", "Go API", "Command", "REST", "Browser")
	for _, f := range chosen {
		if err := f.rows(&overview{ctx, dir}); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

// print times a row, the peer first.
func (o *overview) print(r row) error {
	cells := []any{r.feature, r.input, "none"}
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
	for i, measure := range []timer{r.library, r.command, r.rest, r.page} {
		if measure == nil {
			cells = append(cells, "")
			continue
		}
		spent, err := typical(measure)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", r.feature, r.input, err)
		}
		cells = append(cells, spent.cell([]float64{inside, whole, inside, inside}[i], r.peer != nil))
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
