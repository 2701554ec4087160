package phase

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSkippingStepsForwardMissesNoCrossing(t *testing.T) {
	for _, spec := range []string{"circle", "ellipse:a=3,b=1", "arcs", "torus"} {
		subject := OfShape(knownShape(t, spec, 3))
		subject.Center, subject.Scale = []float64{0.3, -0.2, 0.1}, 1.7
		s, err := newStudy(t.Context(), subject, Options{TubeRadii: []float64{0.2}})
		check(t, err)
		const n = 40
		w, random := s.newWatch(n), diffusion.Stream(1, 0)
		x, foot := make([]float64, 3), make([]float64, 3)
		for i := range n {
			noise := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			w.follow(0, i, s.clean.At(i), noise)
			for step := range diffusion.Steps + 1 {
				s.toData(x, math.Sqrt(diffusion.AlphaBar(step)), floats.AddScaledTo(x, s.clean.At(i), diffusion.SigmaAt(step), noise))
				for k, tube := range w.tubes {
					if w.counts(i, k) && w.watchers[i][k].outside[step] != (tube.Nearest(foot, x) > tube.Radius) {
						t.Fatalf("%s: particle %d is on the wrong side of tube %d at step %d", spec, i, k, step)
					}
				}
			}
		}
	}
}

func TestTraceAndFilmAgreeWithAnalyse(t *testing.T) {
	known, options := knownShape(t, "ellipse", 2), Options{Particles: 60, Seed: 5, Starts: []Start{Standard}}
	whole, err := Analyse(t.Context(), OfShape(known), options)
	check(t, err)
	lead, err := NewTracer(t.Context(), OfShape(known), options)
	check(t, err)
	helper, err := NewTracer(t.Context(), OfShape(known), options)
	check(t, err)
	_, err = lead.Tubes()
	check(t, err)
	var late []Run
	for _, step := range slices.Backward(lead.Steps()) {
		run, err := helper.StartLate(step)
		check(t, err)
		late = append(late, run)
	}
	if _, err := lead.Finish(late[1:]); err == nil {
		t.Error("the curves were finished with a late start missing")
	}
	curves, err := lead.Finish(late)
	check(t, err)
	runs := whole.Sweeps[0].Runs
	if !slices.Equal(curves.Tubes[0].Forward, whole.Tubes[0].Forward) || !reflect.DeepEqual(curves.Sweeps, whole.Sweeps) {
		t.Error("two tracers found other curves than Analyse")
	}

	run, ends := runs[len(runs)/2], cloud.Cloud{Dim: 2}
	for _, first := range []int{0, 30} {
		film, err := Shoot(t.Context(), known, options.Seed, int(run.Step), first, 30)
		check(t, err)
		for particle := range slices.Chunk(film.Particles[len(film.Particles)-4*30:], 4) {
			ends.Coords = append(ends.Coords, float64(particle[0]), float64(particle[1]))
		}
		if film.Outside[0] == 0 || film.Outside[len(film.Steps)-1] != 0 {
			t.Errorf("the counts outside are %v", film.Outside)
		}
	}
	s, err := newStudy(t.Context(), OfShape(known), options)
	check(t, err)
	distance, err := s.distance(t.Context(), ends, s.Draw(s.Particles, s.random(forReference)))
	check(t, err)
	if math.Abs(distance.W1-run.W1) > 1e-6 {
		t.Errorf("the film ends %g from the data, and the run %g", distance.W1, run.W1)
	}
}

func TestArrowsPointAtTheCentreAndThenAtTheShape(t *testing.T) {
	arrows, err := MapScore(t.Context(), knownShape(t, "circle:r=2", 5), 3, 0.5)
	check(t, err)
	last := arrows.Pulls[len(arrows.Pulls)-len(arrows.Places):]
	if len(arrows.Places) < 200 {
		t.Fatalf("there are only %d places", len(arrows.Places)/2)
	}
	for i, v := range arrows.Places {
		length := math.Hypot(float64(arrows.Places[i&^1]), float64(arrows.Places[i|1]))
		if math.Abs(float64(arrows.Pulls[i]+v)) > 1e-3 || math.Abs(float64(last[i])-float64(v)*(2/length-1)) > 1e-3 {
			t.Fatalf("at coordinate %g the pull is first %g and last %g", v, arrows.Pulls[i], last[i])
		}
	}
}
