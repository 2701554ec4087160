package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/shape"
)

// shapeChoice is a known shape named on the command line.
type shapeChoice struct {
	cmd     *cobra.Command
	spec    string
	ambient int
}

// shapeFlags adds --shape and --ambient.
func shapeFlags(cmd *cobra.Command) *shapeChoice {
	choice := ambientFlag(cmd)
	cmd.Flags().StringVar(&choice.spec, "shape", "", "a known shape in place of a file: "+shape.Specs)
	return choice
}

// ambientFlag adds --ambient alone, for a command that takes the spec as an argument.
func ambientFlag(cmd *cobra.Command) *shapeChoice {
	choice := &shapeChoice{cmd: cmd}
	cmd.Flags().IntVar(&choice.ambient, "ambient", 0, "dimension of the space round the shape (default: the least that holds it)")
	return choice
}

// known returns the shape that --shape names, or nil if that flag was left out.
func (c *shapeChoice) known() (*shape.Known, error) {
	if c.cmd.Flags().Changed("shape") {
		known, err := c.parse(c.spec)
		return &known, err
	}
	if c.cmd.Flags().Changed("ambient") {
		return nil, errors.New("--ambient applies to a known shape; add --shape SPEC or leave it out")
	}
	return nil, nil
}

// parse reads spec, and puts the shape in the space that --ambient names.
func (c *shapeChoice) parse(spec string) (shape.Known, error) {
	known, err := shape.Parse(spec)
	if err != nil || !c.cmd.Flags().Changed("ambient") {
		return known, err
	}
	return known.In(c.ambient)
}
