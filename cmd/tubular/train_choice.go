package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
)

// choose settles the rows to learn and their recipe. file is nil for a known shape, and args then empty.
func (f *recipeFlags) choose(file *pointfile.Table, args []string) (choice pipeline.Choice, err error) {
	name, err := f.chooseKind(file)
	if err != nil {
		return choice, err
	}
	isOpen := f.leavesOpen(name, file)
	switch {
	case isOpen:
		choice, err = f.chooseFromData(name, file)
	case name == "table":
		return choice, errors.New("a known shape is no table; leave out --kind")
	case f.types != nil:
		return choice, fmt.Errorf("--type applies to a table, and the kind %s learns only numbers; pick them with --columns", name)
	case file != nil:
		choice.Table, err = file.Coordinates()
	}
	if err != nil {
		return choice, fmt.Errorf("%s: %w", inputName(args[0]), err)
	}
	if file != nil && (name == "ddpm" || name == "table") && f.curved.Manifold+string(f.curved.Angles) == "" {
		choice.Notes = append(choice.Notes, suggestRotations(file)...)
	}
	if _, isTable := choice.Recipe.(pipeline.Table); isTable {
		return choice, nil
	}
	if file != nil && file.HasCells() {
		choice.Table.Detach()
		if len(choice.Table.LeftOut) > 0 {
			choice.Notes = append(choice.Notes, inputName(args[0])+": "+choice.Table.Summary())
		}
	}
	if name == "ddpm" && f.kind == "" && file != nil {
		f.hint(choice.Table)
	}
	if !isOpen {
		choice.Recipe, err = kinds[name].recipe(f, name)
	}
	if recipe, isLatent := choice.Recipe.(pipeline.Latent); isLatent && err == nil && file != nil {
		var note string
		recipe.Labels, note, err = f.classes(choice.Table.Points.Len())
		if err != nil {
			return choice, err
		}
		if note != "" {
			choice.Notes = append(choice.Notes, note)
		}
		choice.Recipe = recipe
		return f.suitImages(choice, recipe)
	}
	return choice, err
}

// suitImages lets the images choose their autoencoder, unless a flag describes one, and sizes a grid.
func (f *recipeFlags) suitImages(choice pipeline.Choice, recipe pipeline.Latent) (pipeline.Choice, error) {
	describing := strings.Fields("kind manifold network radius likelihood from ambient objective components")
	switch {
	case strings.EqualFold(f.network, models.GridCoder) && recipe.Preset == "vae":
	case slices.ContainsFunc(describing, f.cmd.Flags().Changed) || strings.EqualFold(f.prior, "rdm"):
		return choice, nil
	default:
		recipe.Network = ""
	}
	suited, note, err := pipeline.ForImages(choice.Table, recipe)
	choice.Recipe = suited
	if note != "" {
		choice.Notes = append(choice.Notes, note)
	}
	return choice, err
}

// suggestRotations speaks up where rotations are about to be learned as plain numbers.
func suggestRotations(file *pointfile.Table) []string {
	manifold := schema.SuggestRotations(file)
	if manifold == "" {
		return nil
	}
	return []string{"the file seems to hold rotations; for a model whose samples are rotations, " +
		"and to which q and −q are the same, add --manifold " + manifold}
}

// leavesOpen reports whether the flags leave it to the file's columns whether it is a table.
func (f *recipeFlags) leavesOpen(kind string, file *pointfile.Table) bool {
	given := f.cmd.Flags().Changed
	switch {
	case file == nil || !file.HasCells():
		return false
	case kind == "table":
		return true
	case kind != "ddpm" && kind != "rdm", slices.ContainsFunc([]string{"network", "raw"}, given):
		return false
	case given("columns") && f.types == nil:
		// Picked columns are coordinates, if they can be.
		gaps, _ := file.Gaps()
		return gaps > 0
	}
	return true
}

func (f *recipeFlags) chooseFromData(kind string, file *pointfile.Table) (pipeline.Choice, error) {
	hints, err := f.hints(file)
	if err != nil {
		return pipeline.Choice{}, err
	}
	options := pipeline.ChooseOptions{Hints: hints, AsTable: kind == "table"}
	if f.curved.Manifold != "" || f.curved.Angles != "" {
		options.Curved = &f.curved
	}
	choice, err := pipeline.Choose(file, options)
	if err != nil {
		return choice, err
	}
	if table, isTable := choice.Recipe.(pipeline.Table); isTable {
		summary := fmt.Sprintf("learning %d rows as a table (--type NAME=TYPE corrects a column", choice.Table.Points.Len())
		if table.Body == nil {
			summary += ", and --kind ddpm learns a point cloud"
		}
		summary += ")"
		for _, omission := range file.LeftOut {
			summary += fmt.Sprintf("; left out %s (%s)", omission.Part, omission.Reason)
		}
		for i, note := range choice.Notes {
			choice.Notes[i] = "  " + note
		}
		choice.Notes = slices.Insert(choice.Notes, 0, summary)
	}
	return choice, nil
}
