package tube

import (
	"testing"

	"github.com/tubular/tubular/diffusion"
)

func TestAVeryShortDefaultMustMissByVeryLittle(t *testing.T) {
	for _, c := range []struct {
		misses map[int]float64
		want   int
	}{
		{map[int]float64{1: 0.023, 4: 0.004, 7: 0.003}, 4},
		{map[int]float64{1: 0.04, 2: 0.02, 3: 0.004, 4: 0.003}, 3},
		{map[int]float64{1: 0.003, 4: 0.002}, 1},
		{map[int]float64{1: 0.3, 4: 0.04, 7: 0.01}, 4},
	} {
		d := &distillation{Network: Network{Dim: 2, Steps: diffusion.DDPMSchedule()}}
		schedule := &d.result.Schedule
		for calls, miss := range c.misses {
			schedule.Rungs = append(schedule.Rungs, Rung{Miss: miss, Plan: make(diffusion.Plan, calls)})
		}
		d.settle()
		if schedule.Calls != c.want {
			t.Errorf("misses of %v give a default of %d calls, want %d", c.misses, schedule.Calls, c.want)
		}
	}
}
