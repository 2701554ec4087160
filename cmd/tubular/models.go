package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/models"
)

func modelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "models [MODEL...]",
		Short: "Describe model folders, or the ready-trained models",
		RunE: func(cmd *cobra.Command, names []string) error {
			open := models.Open
			if len(names) == 0 {
				names, open = models.Ready(), models.OpenReady
			}
			var summaries []fmt.Stringer
			for _, name := range names {
				model, err := open(name)
				if err != nil {
					return err
				}
				summaries = append(summaries, model.Summary())
			}
			return report(cmd, map[string]any{"models": summaries}, func(w io.Writer) {
				for i, summary := range summaries {
					if i > 0 {
						fmt.Fprintln(w)
					}
					fmt.Fprint(w, summary)
				}
			})
		},
	}
}
