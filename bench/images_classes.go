package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
)

// benchClasses has a classifier judge the ready-trained models' samples: of all classes, and of each.
func benchClasses(ctx context.Context, args []string) error {
	lab, err := newImageLab(ctx, flag.NewFlagSet("images-classes", flag.ContinueOnError), args)
	if err != nil {
		return err
	}
	printHeader("Model", "Network calls", "Fréchet distance", "Of the class asked for", "In the worst class", "The classifier on test images")
	if err := lab.printClasses("mnist", lab.mnist); err != nil {
		return err
	}
	return lab.printClasses("fashion", lab.fashion)
}

func (l imageLab) printClasses(model string, set imageSet) error {
	const classes = 10
	requests := [][]string{{"-n", "5000", "--seed", "2"}}
	for label := range classes {
		requests = append(requests, []string{"-n", "500", "--seed", fmt.Sprint(3 + label), "--given", fmt.Sprint("label=", label)})
	}
	var drawn struct{ Evaluations int }
	files := []string{string(set)}
	for k, request := range requests {
		files = append(files, filepath.Join(l.dir, fmt.Sprintf("class%d.npy", k)))
		if _, err := runTubular(l.ctx, &drawn, append([]string{"sample", model, "-o", files[k+1]}, request...)...); err != nil {
			return err
		}
	}
	var judged judgement
	if _, err := runPeer(l.ctx, &judged, "frechet.py", files...); err != nil {
		return err
	}
	mean, worst := 0.0, 1.0
	for label, samples := range judged.Samples[1:] {
		mean, worst = mean+samples.Shares[label]/classes, min(worst, samples.Shares[label])
	}
	printRow(model, drawn.Evaluations, judged.Samples[0].Frechet, percent(mean), percent(worst), percent(judged.Accuracy))
	return nil
}
