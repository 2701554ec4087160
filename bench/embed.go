package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/embedding"
	"github.com/tubular/tubular/internal/testfiles"
)

const (
	// The peers' steps. Their rate was the best of those tried on the phylogenetic tree.
	adamSteps, manifySteps = 1000, 400
	embedPeerRate          = "0.1"
	// cautiousPeerRate is for a peer that diverges at that one.
	cautiousPeerRate = "0.03"
)

var (
	embedGraphs     = []string{"phylo_tree.edges", "usca312.txt", "ca-CSphd.edges"}
	embedSignatures = []string{"h10", "h5,h5", "h5,s5", "s10"}
)

// peerEmbedding is what peers/embed.py prints. Its times leave out imports and reading.
type peerEmbedding struct {
	Distortion, Seconds, CPU float64
}

type embedBench struct {
	ctx         context.Context
	dir, python string
}

// benchEmbed keeps the peers' results between runs. Its short form times one signature of Adam afresh.
func benchEmbed(ctx context.Context, args []string) error {
	dir, err := workFolder("embed")
	if err != nil {
		return err
	}
	b := embedBench{ctx: ctx, dir: dir}
	b.python, err = pinnedPython(ctx, dir, "embed_requirements.txt")
	if err != nil {
		return err
	}
	parts := map[string]func() error{"peers": b.besidePeers, "short": b.sideBySide, "planted": b.planted, "large": b.large}
	if len(args) == 0 {
		args = []string{"peers", "planted", "large"}
	}
	for _, name := range args {
		if parts[name] == nil {
			return fmt.Errorf("there is no part %q; choose peers, short, planted or large", name)
		}
		if err := parts[name](); err != nil {
			return err
		}
	}
	return nil
}

func (b embedBench) output() string { return filepath.Join(b.dir, "points.csv") }

func (b embedBench) embed(path string, dim int) (report embedding.Report, spent cost, err error) {
	spent, err = runTubular(b.ctx, &report, "embed", path, "--dimension", strconv.Itoa(dim), "--seed", "1", "-o", b.output())
	return report, spent, err
}

func (b embedBench) script(result any, args ...string) (cost, error) {
	return runProcess(b.ctx, result, b.python, append([]string{peerScript("embed.py")}, args...)...)
}

// peer is a method's result on a signature, measured once.
func (b embedBench) peer(method, path, signature string, steps int) (found peerEmbedding, err error) {
	kept := filepath.Join(b.dir, fmt.Sprintf("%s-%s-%s-%d.json", filepath.Base(path), method, signature, steps))
	err = remember(kept, &found, func(result any) (cost, error) {
		spent, err := b.script(result, method, path, signature, strconv.Itoa(steps), embedPeerRate)
		if err != nil && strings.Contains(err.Error(), "Loss is NaN") {
			return b.script(result, method, path, signature, strconv.Itoa(steps), cautiousPeerRate)
		}
		return spent, err
	})
	return found, err
}

// besidePeers gives manify the single factor that suited Adam best. On a product its loss can become NaN at either rate.
func (b embedBench) besidePeers() error {
	printHeader("Data", "Method", "Space", "Distortion", "CPU, s")
	for _, name := range embedGraphs {
		path := testfiles.DataPath(filepath.Join("graphs", name))
		report, spent, err := b.embed(path, 10)
		if err != nil {
			return err
		}
		var checked peerEmbedding
		if _, err := b.script(&checked, "check", path, report.Manifold, b.output()); err != nil {
			return err
		}
		if math.Abs(checked.Distortion-report.Distortion) > 1e-6 {
			return fmt.Errorf("%s: the distortion is given as %g, and NumPy finds %g", name, report.Distortion, checked.Distortion)
		}
		printRow(name, "Tubular", report.Manifold, report.Distortion, spent.cpuSeconds)
		best, least := "", math.Inf(1)
		for _, signature := range embedSignatures {
			adam, err := b.peer("adam", path, signature, adamSteps)
			if err != nil {
				return err
			}
			printRow("", "Adam", signature, adam.Distortion, adam.CPU)
			if adam.Distortion < least && !strings.Contains(signature, ",") {
				best, least = signature, adam.Distortion
			}
		}
		manify, err := b.peer("manify", path, best, manifySteps)
		if err != nil {
			return err
		}
		printRow("", "manify", best, manify.Distortion, manify.CPU)
	}
	return nil
}

func (b embedBench) sideBySide() error {
	printHeader("Data", "Tubular", "Seconds", "Adam on h5,s5", "Seconds")
	for _, name := range embedGraphs {
		path := testfiles.DataPath(filepath.Join("graphs", name))
		report, spent, err := b.embed(path, 10)
		if err != nil {
			return err
		}
		var adam peerEmbedding
		if _, err := b.script(&adam, "adam", path, "h5,s5", strconv.Itoa(adamSteps), embedPeerRate); err != nil {
			return err
		}
		printRow(name, report.Distortion, spent.seconds, adam.Distortion, adam.Seconds)
	}
	return nil
}
