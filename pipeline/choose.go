package pipeline

import (
	"fmt"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// ChooseOptions steer Choose. The zero value leaves it all to the data.
type ChooseOptions struct {
	// Hints correct what is guessed of some columns.
	Hints schema.Hints
	// AsTable gives every column its own type, even in a point cloud.
	AsTable bool
	// Curved, unless nil, is the recipe of the file's coordinates, which are otherwise flat.
	Curved *Riemannian
}

// A Choice is what Train takes, and notes that say what was chosen for each column.
type Choice struct {
	Table  *pointfile.Table
	Recipe Recipe
	Notes  []string
}

// Choose finds the recipe for a file as it is, which was read with pointfile.Options.Cells: Flat for a point
// cloud in one unit, Table for a table, and Table with a Body for points that have labels, dates or gaps too.
func Choose(file *pointfile.Table, options ChooseOptions) (Choice, error) {
	survey := schema.SurveyOptions{Hints: options.Hints, AsTable: options.AsTable}
	var points Recipe = Flat{}
	if options.Curved != nil {
		completed, err := options.Curved.complete()
		if err != nil {
			return Choice{}, err
		}
		manifold, _ := options.Curved.Space()
		points, survey.Curved = *options.Curved, &space.Units{Space: manifold, Angles: completed.(Riemannian).Angles}
	}
	plan, err := schema.Survey(file, survey)
	if err != nil {
		return Choice{}, err
	}
	if plan.Types == nil {
		return Choice{Table: plan.Table, Recipe: points}, nil
	}
	recipe := Table{Types: plan.Types}
	if plan.Body != nil && len(plan.Types) > MostTableColumns {
		coordinates, err := file.Coordinates()
		note := fmt.Sprintf("only the coordinates are learned, since labels and gaps are in at most %d columns", MostTableColumns)
		return Choice{Table: coordinates, Recipe: points, Notes: []string{note}}, err
	}
	if plan.Body != nil {
		recipe.Body, recipe.BodyColumns = points, plan.Body
	}
	if survey.Curved != nil {
		err = checkOnSpace(plan, *survey.Curved)
	}
	return Choice{Table: plan.Table, Recipe: recipe, Notes: plan.Notes}, err
}

// checkOnSpace names the line of a row that is not on the space, before any time is spent on the other columns.
func checkOnSpace(plan schema.Plan, units space.Units) error {
	if plan.Body == nil {
		return fmt.Errorf("no column holds coordinates on %s; pick them with --columns", units.Space)
	}
	body := plan.Table.Pick(plan.Body)
	if err := body.SkipGaps(); err != nil {
		return err
	}
	columns, err := schema.OnSpace(body, units.Space, units.Angles)
	if err != nil {
		return err
	}
	_, err = columns.Points(body)
	return err
}
