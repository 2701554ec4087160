package main

import (
	"encoding/json/v2"
	"fmt"
	"os"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
)

// addFrameFlag adds --frame, by which pytubular says what a DataFrame's columns were.
func (f *recipeFlags) addFrameFlag() {
	f.cmd.Flags().Func("frame", "a JSON file of what pytubular knows about the columns", func(path string) error {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return json.Unmarshal(text, &f.frame)
	})
	f.cmd.Flags().Lookup("frame").Hidden = true
}

// hints are those of --type, and else the labels of --frame.
func (f *recipeFlags) hints(file *pointfile.Table) (schema.Hints, error) {
	hints, err := schema.ParseHints(f.types)
	if err != nil {
		return nil, fmt.Errorf("--type: %w", err)
	}
	typed := map[int]bool{}
	for name := range hints {
		if j, err := file.Find(name); err == nil {
			typed[j] = true
		}
	}
	for _, column := range f.frame {
		if !column.IsLabel {
			continue
		}
		if j, err := file.Find(column.Name); err == nil && !typed[j] {
			hints[column.Name] = schema.AsLabel
		}
	}
	return hints, nil
}
