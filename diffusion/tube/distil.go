package tube

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
)

const (
	// The network's own samples take teacherShare of the budget, or dataShare where data makes the start.
	teacherShare, dataShare = 0.45, 0.15
	// There are from leastPaths to mostSamples of them, in at most pathNumbers.
	leastPaths, pathNumbers = 10, 1 << 20
	// A batch of them holds from leastBatch to mostBatch numbers, so that the budget is looked at often.
	leastBatch, mostBatch = 512, 1 << 16
	// The pilots hold at most pilotNumbers, and are so many that the first two plans take pilotShare of the calls left.
	pilotNumbers, pilotShare = 1 << 15, 0.6
	// plainCalls make the default sampler where no plan could be fitted well.
	plainCalls = 20
	// goodMiss is the most that the default plan misses by, if any plan does as well. No plan that misses by
	// more than poorMiss, as those fitted to a handful of samples do, is the default.
	goodMiss, poorMiss = 0.05, 0.25
	// A plan of under fewCalls leaves its errors across the data, where a thin shape shows them. It must do as well as fineMiss.
	fewCalls, fineMiss = 4, 0.005
)

// The numbers of calls that get a plan, and levels for the foreign solver, each in order of worth.
var (
	firstPlans, laterPlans = []int{4, 7}, []int{5, 3, 6, 2, 1, 10}
	foreignCalls           = []int{10, 7, 4}
	// These plans are also tried from pure noise. A network's errors at high levels move its samples in ways that no start holds.
	wholePlans = []int{7, 10}
)

// A Solver is another program's sampler, which can be told nothing but its levels.
type Solver struct {
	Plan func(levels []float64) diffusion.Plan
	// Spread is that of its first particles, at its first level.
	Spread func(sigma float64) float64
}

// DistilOptions are the settings of Distil. Only the Budget is needed.
type DistilOptions struct {
	Budget
	// Data, if there is any, is what the network was trained on, in its own units.
	Data cloud.Cloud
	// Foreign, unless it is nil, gets levels too.
	Foreign  *Solver
	Seed     uint64
	Progress func(stage string, done float64)
}

// Levels are those of a Solver's calls, and their Rung.Miss, which is 0 if there was no time to tune them.
type Levels struct {
	Sigmas []float64 `json:"sigmas"`
	Miss   float64   `json:"miss,omitempty"`
}

// Distilled is what Distil finds.
type Distilled struct {
	Schedule Schedule
	Foreign  []Levels
	// Samples counts the network's own fine-grained samples. It is 0 where too few fitted the budget, and the
	// schedule is then a plain solver from pure noise.
	Samples  int
	UsedData bool
}

type distillation struct {
	Network
	DistilOptions
	meter   *meter
	teacher *teacher
	// axes are those of the teacher's samples, and radius their distance from their mean.
	axes   cloud.Axes
	radius float64
	result Distilled
}

// Distil builds the schedule for a network from its own fine-grained samples. The paths to most of them give the start.
// Each plan's levels and coefficients are fitted to bring some others from the same noise to the same samples, and
// yet others measure it.
func Distil(ctx context.Context, network Network, options DistilOptions) (Distilled, error) {
	d := &distillation{Network: network, DistilOptions: options, meter: &meter{Budget: options.Budget, began: time.Now()}}
	d.Denoiser = func(labels []int) diffusion.Denoiser { return metered{network.Denoiser(labels), d.meter, ctx} }
	d.teacher, d.result.Schedule.Finest = newTeacher(d.Network, d.Seed), network.Steps.SigmaAt(1)
	if err := d.drawPaths(ctx); err != nil {
		return Distilled{}, err
	}
	if d.teacher.count() > 0 {
		if err := d.fitAll(ctx); err != nil {
			return Distilled{}, err
		}
	}
	d.settle()
	return d.result, nil
}

func (d *distillation) report(stage string) {
	if d.Progress != nil {
		spent := float64(d.meter.spent)
		d.Progress(stage, spent/(spent+max(d.meter.left(), 1)))
	}
}

// drawPaths has the teacher draw ever larger batches, or none if too few would fit.
func (d *distillation) drawPaths(ctx context.Context) error {
	calls := float64(len(d.teacher.plan))
	// One call sets the pace.
	particles := standardNoise(d.Seed, 0, 2, d.Dim)
	if err := d.Denoiser(d.labels(0, 2)).Denoise(particles.Clone(), particles, d.Steps.Top()); err != nil {
		return err
	}
	if d.meter.left() < 1.5*leastPaths*calls {
		return nil
	}
	share, most := teacherShare, max(min(mostSamples, pathNumbers/d.Dim), leastBatch)
	if d.Data.Coords != nil && d.Classes == 0 {
		share = dataShare
	}
	batch := max(2, min(leastBatch/d.Dim, int(share*d.meter.left()/calls)))
	for batch > 0 {
		d.report("drawing the network's own samples")
		if err := d.teacher.draw(ctx, batch); err != nil {
			return err
		}
		drawn, spent := d.teacher.count(), float64(d.meter.spent)
		affordable := int((share*(spent+d.meter.left()) - spent) / calls)
		batch = min(max(min(drawn, affordable), leastPaths-drawn), max(2, mostBatch/d.Dim), most-drawn)
	}
	return nil
}

func (d *distillation) fitAll(ctx context.Context) (err error) {
	all := d.teacher.paths
	d.result.Samples, d.radius = all.count(), radius(all.samples)
	if !(d.radius > 0) {
		return errors.New("the network's samples are all the same point; check its prediction type and its inputs")
	}
	if d.Data.Coords != nil {
		if err := checkData(d.Data, all.samples); err != nil {
			return err
		}
	}
	d.axes, err = principal.Leading(ctx, all.samples, min(mostAxes-1, all.count()/pathsAnAxis))
	if err != nil {
		return err
	}
	n := d.pilotCount()
	forFitting, forJudging := all.slice(0, n), all.slice(n, 2*n)
	if err := d.open(ctx, all.slice(2*n, all.count())); err != nil {
		return err
	}
	fitting, err := d.fromStart(ctx, forFitting, 0)
	if err != nil {
		return err
	}
	judging, err := d.fromStart(ctx, forJudging, n)
	if err != nil {
		return err
	}
	if err := d.fitPlans(ctx, firstPlans, fitting, judging); err != nil {
		return err
	}
	if err := d.fitWholePlans(ctx, fitting, judging); err != nil {
		return err
	}
	if err := d.fitForeign(ctx, d.fromNoise(forFitting), d.fromNoise(forJudging)); err != nil {
		return err
	}
	return d.fitPlans(ctx, laterPlans, fitting, judging)
}

func (d *distillation) pilotCount() int {
	const leastPilots, usualRounds, pathsAPilot = 2, 4, 5
	each := 0.0
	for _, calls := range firstPlans {
		each += usualRounds*family{calls: calls, free: true}.roundCalls() + float64(windowTrials*calls)
	}
	affordable, most := int(pilotShare*d.meter.left()/each), min(mostPilots, max(leastSamples, pilotNumbers/d.Dim))
	return max(leastPilots, min(affordable, most, d.teacher.count()/pathsAPilot))
}

// lowGuess is a first guess at the last level, at which a call shrinks a typical coordinate's spread by a few percent.
func (d *distillation) lowGuess(calls int) float64 {
	return d.radius / math.Sqrt(float64(d.Dim)) / float64(calls)
}

func (d *distillation) fitPlans(ctx context.Context, counts []int, fitting, judging pilots) error {
	var families []family
	for _, calls := range counts {
		families = append(families, family{calls: calls, solver: diffusion.DPMSolver, free: true, pinned: d.hasCells()})
	}
	high := d.teacher.waypointLevel()
	if d.hasCells() {
		high = d.cellLevel()
	}
	rungs, err := d.tune(ctx, families, high, fitting, judging)
	d.keepBest(rungs)
	return err
}

// fitWholePlans fits plans that start at the highest level, where those from a late start are not good.
func (d *distillation) fitWholePlans(ctx context.Context, fitting, judging pilots) error {
	isGood := func(rung Rung) bool { return rung.Miss <= goodMiss }
	if d.hasCells() || slices.ContainsFunc(d.result.Schedule.Rungs, isGood) {
		return nil
	}
	var families []family
	for _, calls := range wholePlans {
		families = append(families, family{calls: calls, solver: diffusion.DPMSolver, free: true, pinned: true})
	}
	rungs, err := d.tune(ctx, families, d.Steps.Top(), fitting, judging)
	d.keepBest(rungs)
	return err
}

// keepBest adds plans to the schedule, which keeps the better of two that have as many calls.
func (d *distillation) keepBest(rungs []Rung) {
	schedule := &d.result.Schedule
	for _, rung := range rungs {
		rival := slices.IndexFunc(schedule.Rungs, func(r Rung) bool { return len(r.Plan) == len(rung.Plan) })
		if rival < 0 {
			schedule.Rungs = append(schedule.Rungs, rung)
		} else if rung.Miss < schedule.Rungs[rival].Miss {
			schedule.Rungs[rival] = rung
		}
	}
}

func (d *distillation) fitForeign(ctx context.Context, fitting, judging pilots) error {
	if d.Foreign == nil {
		return nil
	}
	var families []family
	for _, calls := range foreignCalls {
		families = append(families, family{calls: calls, solver: d.Foreign.Plan})
	}
	rungs, err := d.tune(ctx, families, 2*d.radius, fitting, judging)
	for _, rung := range rungs {
		d.result.Foreign = append(d.result.Foreign, Levels{rung.Plan.Levels(), rung.Miss})
	}
	return err
}

// tune gives each family a first guess and then, in turns, rounds of tuning, for as long as the budget lasts.
func (d *distillation) tune(ctx context.Context, families []family, high float64, fitting, judging pilots) ([]Rung, error) {
	// owed is what measuring the plans will take.
	rows, owed := float64(fitting.targets.Len()), 0.0
	var tunings []*tuning
	for _, f := range families {
		if f.calls > d.Steps.Steps() || d.meter.left() < owed+rows*float64((windowTrials+1)*f.calls) {
			continue
		}
		d.report(fmt.Sprint("fitting a plan of ", diffusion.Calls(f.calls)))
		t := &tuning{family: f, pilots: fitting, steps: d.Steps}
		if err := t.guess(ctx, high, d.lowGuess(f.calls)); err != nil {
			return nil, err
		}
		tunings, owed = append(tunings, t), owed+rows*float64(f.calls)
	}
	for range mostRounds {
		for _, t := range tunings {
			if t.settled || d.meter.left() < owed+rows*t.roundCalls() {
				continue
			}
			d.report(fmt.Sprint("fitting a plan of ", diffusion.Calls(t.calls)))
			if err := t.round(ctx); err != nil {
				return nil, err
			}
		}
	}
	var rungs []Rung
	for _, t := range tunings {
		plan := t.plan(t.best)
		judged, err := judging.fly(ctx, plan, flight{})
		if err != nil {
			return nil, err
		}
		rungs = append(rungs, Rung{Miss: judged.miss / d.radius, Plan: plan})
	}
	return rungs, nil
}

func (r Rung) isGoodDefault() bool {
	return r.Miss <= fineMiss || r.Miss <= goodMiss && len(r.Plan) >= fewCalls
}

// settle orders the plans, chooses the default, and fills in what there was no time for.
func (d *distillation) settle() {
	schedule := &d.result.Schedule
	if len(schedule.Rungs) == 0 {
		plain := Rung{Plan: FinePlan(d.Steps, d.Steps.Top(), plainCalls)}
		schedule.Start, schedule.Rungs = diffusion.StandardStart(d.Dim), []Rung{plain}
		d.result.Samples, d.result.UsedData = 0, false
	}
	slices.SortFunc(schedule.Rungs, func(a, b Rung) int { return len(a.Plan) - len(b.Plan) })
	chosen := schedule.Rungs[0]
	for _, rung := range schedule.Rungs {
		// More calls must earn their cost.
		const worthwhile = 0.9
		if !chosen.isGoodDefault() && rung.Miss < worthwhile*chosen.Miss {
			chosen = rung
		}
	}
	if safe := min(plainCalls, d.Steps.Steps()); chosen.Miss > poorMiss && schedule.Rung(safe) == nil {
		chosen = Rung{Plan: schedule.Stretched(safe, d.Steps).Plan}
		schedule.Rungs = append(schedule.Rungs, chosen)
	}
	schedule.Calls = len(chosen.Plan)
	if d.Foreign != nil && len(d.result.Foreign) == 0 {
		d.result.Foreign = []Levels{{Sigmas: FinePlan(d.Steps, d.Steps.Top(), plainCalls).Levels()}}
	}
	slices.SortFunc(d.result.Foreign, func(a, b Levels) int { return len(a.Sigmas) - len(b.Sigmas) })
}
