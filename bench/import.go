package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/models/flat"
)

// An importedNetwork is one that bench/peers/import_networks.py makes.
type importedNetwork struct {
	name string
	// images are those that it is trained on, and judged by. CIFAR-10's network is downloaded.
	images imageSet
	// calls is the import's budget, and samples the number that measure it.
	calls, samples int
}

// benchImport takes the names of its parts: forms, clothes, digits and cifar. The last runs only if it is named.
func benchImport(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("import", flag.ContinueOnError)
	lab, err := newImageLab(ctx, flags, args)
	if err != nil {
		return err
	}
	dir, err := workFolder("import")
	if err != nil {
		return err
	}
	parts := flags.Args()
	if len(parts) == 0 {
		parts = []string{"forms", "clothes", "digits"}
	}
	if slices.Contains(parts, "forms") {
		if err := benchForms(ctx, dir); err != nil {
			return err
		}
	}
	networks := []importedNetwork{{"clothes", lab.fashion, 400_000, 2000}, {"digits", lab.mnist, 400_000, 2000}, {"cifar", "", 700, 6}}
	for _, network := range networks {
		if !slices.Contains(parts, network.name) {
			continue
		}
		if err := network.measure(ctx, filepath.Join(dir, network.name)); err != nil {
			return err
		}
	}
	return nil
}

func benchForms(ctx context.Context, dir string) error {
	python, err := pinnedPython(ctx, dir, "import_requirements.txt")
	if err != nil {
		return err
	}
	var result struct {
		Forms, Schedules []struct {
			Name             string
			Difference, Miss float64
			Reported         *float64
		}
	}
	program := filepath.Join(testfiles.Root(), "bin", "tubular")
	if _, err := runProcess(ctx, &result, python, peerScript("import_forms.py"), program, filepath.Join(dir, "forms")); err != nil {
		return err
	}
	printHeader("Exported as", "Largest difference from PyTorch")
	for _, row := range result.Forms {
		printRow(row.Name, row.Difference)
	}
	printHeader("Run in Python", "Miss", "Reported")
	for _, row := range result.Schedules {
		printRow(row.Name, row.Miss, orBlank(row.Reported))
	}
	return nil
}

func orBlank(value *float64) any {
	if value == nil {
		return ""
	}
	return *value
}

// make trains or downloads the network, unless it is there.
func (n importedNetwork) make(ctx context.Context, dir string) error {
	if modified(filepath.Join(dir, "scheduler_config.json")) > 0 {
		return nil
	}
	fmt.Fprintln(os.Stderr, "making the network", n.name)
	_, err := runPeer(ctx, nil, "import_networks.py", n.name, string(n.images), dir)
	return err
}

func (n importedNetwork) measure(ctx context.Context, dir string) error {
	if err := n.make(ctx, dir); err != nil {
		return err
	}
	model, exported, count := dir+"-model", dir+"-exported", strconv.Itoa(n.samples)
	spent, err := runTubular(ctx, nil, "import", filepath.Join(dir, "unet.onnx"), "--scheduler", filepath.Join(dir, "scheduler_config.json"),
		"-o", model, "--overwrite", "--calls", strconv.Itoa(n.calls), "--seed", "1", "--device", "cpu")
	if err != nil {
		return err
	}
	if _, err := runTubular(ctx, nil, "export", model, "-o", exported, "--overwrite"); err != nil {
		return err
	}
	args := []string{dir, count, filepath.Join(exported, flat.ScheduleFile)}
	if n.images != "" {
		args = append(args, string(n.images))
		for _, calls := range []string{"4", "7"} {
			args = append(args, filepath.Join(dir, calls+".npy"))
			if _, err := runTubular(ctx, nil, "sample", model, "-n", count, "--steps", calls, "--seed", "2", "-o", args[len(args)-1]); err != nil {
				return err
			}
		}
	}
	var result struct {
		Rows []struct {
			Name                           string
			Calls                          int
			Miss, Pixels, Features, Paired *float64
		}
	}
	python, err := pinnedPython(ctx, filepath.Dir(dir), "import_requirements.txt")
	if err != nil {
		return err
	}
	if _, err := runProcess(ctx, &result, python, append([]string{peerScript("import_quality.py")}, args...)...); err != nil {
		return err
	}
	fmt.Printf("\n%s: imported with %d calls, in %.0f CPU seconds; %d samples\n", n.name, n.calls, spent.cpuSeconds, n.samples)
	printHeader("Sampler", "Calls", "Miss", "Fréchet, pixels", "Fréchet, features", "Fréchet, same noise")
	for _, row := range result.Rows {
		printRow(row.Name, row.Calls, orBlank(row.Miss), orBlank(row.Pixels), orBlank(row.Features), orBlank(row.Paired))
	}
	return nil
}
