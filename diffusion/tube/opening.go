package tube

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/geometry/principal"
)

const (
	// A start has at most mostAxes in a Gaussian, and mostStartNumbers in all.
	mostAxes, mostStartNumbers = 64, 250_000
	// With fewer paths than leastClassPaths for each, the classes share one Gaussian.
	leastClassPaths = 24
	// Cells are tried on up to mostCellDim coordinates, and fewer than leastCells gain nothing on one Gaussian.
	mostCellDim, leastCells = 64, 4
)

// open sets the start: cells where they fit, and else a Gaussian for each class, or one for all.
// It is made of the data if there is any, and else of the paths.
func (d *distillation) open(ctx context.Context, p paths) error {
	rank := min(mostAxes, max(1, mostStartNumbers/d.Dim))
	if d.Classes > 0 && p.count() >= leastClassPaths*d.Classes {
		return d.openByClass(ctx, p, min(rank, max(1, mostStartNumbers/d.Dim/d.Classes)))
	}
	points := p.samples
	if d.Data.Coords != nil {
		points, d.result.UsedData = d.Data, true
	}
	if d.Classes == 0 && d.Dim <= mostCellDim {
		cells, err := cellsOf(ctx, points, d.Seed)
		if err != nil || len(cells) >= leastCells {
			d.result.Schedule.Start = cells
			return err
		}
	}
	if d.result.UsedData {
		axes, err := principal.Leading(ctx, points, rank)
		if err == nil {
			d.result.Schedule.Start = diffusion.GaussianStart(axes)
		}
		return err
	}
	gaussian, err := gaussianOfPaths(ctx, p, d.teacher.waypointLevel(), rank)
	gaussian.Weight = 1
	d.result.Schedule.Start = diffusion.Start{gaussian}
	return err
}

func (d *distillation) openByClass(ctx context.Context, p paths, rank int) error {
	members := make([][]int, d.Classes)
	for row, label := range p.labels {
		members[label] = append(members[label], row)
	}
	for _, rows := range members {
		gaussian, err := gaussianOfPaths(ctx, p.pick(rows), d.teacher.waypointLevel(), rank)
		if err != nil {
			return err
		}
		gaussian.Weight = 1 / float64(d.Classes)
		d.result.Schedule.Start = append(d.result.Schedule.Start, gaussian)
	}
	return nil
}

func cellsOf(ctx context.Context, points cloud.Cloud, seed uint64) (diffusion.Start, error) {
	random := diffusion.Stream(seed, -1)
	points = points.Subset(mostDataPoints, random)
	axes, err := principal.Leading(ctx, points, points.Dim)
	if err != nil {
		return nil, err
	}
	twins, err := holdout.Find(ctx, points, false)
	if err != nil {
		return nil, err
	}
	return diffusion.CellStart(points, twins.Firsts(), axes, random)
}

func (d *distillation) hasCells() bool {
	return len(d.result.Schedule.Start) > 1 && d.Classes == 0
}

// cellLevel is the least noise that hides the cells' seams.
func (d *distillation) cellLevel() float64 {
	level := max(smoothCells*d.result.Schedule.Start.CellWidth(), narrowestWindow*d.Steps.SigmaAt(1))
	return d.Steps.SigmaAt(d.Steps.StepOf(min(level, d.Steps.Top())))
}

// fromStart makes pilots of paths, whose noise the start's own flow carries to a plan's first level. So their
// misses hold the start's error too, and a plan weighs a lower start against longer steps. No such pairing is known
// for cells, so those pilots start at one level, and their targets are solved from there.
func (d *distillation) fromStart(ctx context.Context, p paths, first int) (pilots, error) {
	start := d.result.Schedule.Start
	made := pilots{denoiser: d.Denoiser(p.labels), targets: p.samples, axes: d.axes, clamp: d.clamp}
	if !d.hasCells() {
		made.at = func(sigma float64) cloud.Cloud {
			particles := cloud.New(p.count(), d.Dim)
			for i := range p.count() {
				gaussian := start[0]
				if len(start) > 1 {
					gaussian = start[p.labels[i]]
				}
				carry(particles.At(i), gaussian, p.noise.At(i), sigma)
			}
			return particles
		}
		return made, nil
	}
	made.at = func(sigma float64) cloud.Cloud {
		return start.Draw(diffusion.Streams(d.Seed, first, p.count()), sigma)
	}
	plan := FinePlan(d.Steps, d.cellLevel(), TeacherCalls)
	var err error
	made.targets, err = plan.Run(ctx, made.denoiser, made.at(plan[0].Sigma), nil, nil)
	d.clamp(made.targets)
	return made, err
}

// fromNoise makes pilots of paths for another program's solver, which starts from their noise as it is.
func (d *distillation) fromNoise(p paths) pilots {
	at := func(sigma float64) cloud.Cloud {
		particles := p.noise.Clone()
		floats.Scale(d.Foreign.Spread(sigma), particles.Coords)
		return particles
	}
	return pilots{denoiser: d.Denoiser(p.labels), at: at, targets: p.samples, axes: d.axes, clamp: d.clamp}
}

// checkData fails for data that is plainly not what the samples imitate, such as data in other units.
func checkData(data, samples cloud.Cloud) error {
	// The means may be half a radius apart and the radii differ by half, and more by three standard errors.
	slack := 0.5 + 3/math.Sqrt(float64(min(data.Len(), samples.Len())))
	own, given := radius(samples), radius(data)
	apart := floats.Distance(data.Mean(), samples.Mean(), 2) / own
	if apart <= slack && given <= own*(1+slack) && own <= given*(1+slack) {
		return nil
	}
	return fmt.Errorf("the data is not like the network's samples: it is %.2g times as wide, and its mean is %.2g of their "+
		"radius away; give it in the units that the network was trained in, or leave it out", given/own, apart)
}
