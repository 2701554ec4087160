package onnx

import (
	"slices"
	"testing"
	"testing/synctest"

	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/geometry/cloud"
)

// contestWith gives a session on Auto a rival, in place of the machine's GPU, and makes the CPU take a millisecond a row.
// In a bubble no other time passes, so the rival takes none.
func contestWith(rival []byte) (s *Session, entered *int) {
	s, entered = must(Auto.NewSession(must(proto.Marshal(trialNetwork())), trialSignature)), new(int)
	s.contest.enter = func() *Session {
		*entered++
		return must(CPU.NewSession(rival, trialSignature))
	}
	s.contest.record(1e9, 1e6)
	return s, entered
}

func TestAutoTriesAGPUOnceAndOnlyAfterLongWork(t *testing.T) {
	wrong := trialNetwork()
	wrong.Graph.Initializer[0].FloatData[0] += 0.01
	for agrees, rival := range map[bool][]byte{true: must(proto.Marshal(trialNetwork())), false: must(proto.Marshal(wrong))} {
		synctest.Test(t, func(t *testing.T) {
			s, entered := contestWith(rival)
			defer s.Close()
			for call := 1; call <= 6; call++ {
				answers(s, 0, 1000*patience/3+1)
				synctest.Wait()
				if (*entered == 1) != (call >= 3) || (s.route(1000) != s) != (agrees && call >= 3) {
					t.Errorf("after call %d, a rival that agrees (%t) has entered %d times", call, agrees, *entered)
				}
			}
		})
	}
}

func TestTheCPUAnswersACallThatTheGPUFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := contestWith(must(proto.Marshal(trialNetwork())))
		defer s.Close()
		want := answers(s, 0, 1000*patience+1)
		synctest.Wait()
		rival := s.route(1000)
		rival.batcher.run = func(int, []piece) error { return ErrRuntime }
		if got := answers(s, 0, 1000); rival == s || !slices.Equal(got, want[:1000]) || s.route(1000) != s {
			t.Error("the CPU did not take the work back")
		}
	})
}

func TestShortCallsNeverOpenAGPU(t *testing.T) {
	c, rows := contest{rows: 1e6, seconds: 1}, []cloud.Cloud{cloud.New(999, 1)}
	for range 10_000 {
		c.consider(rows, rows)
	}
	if c.begun {
		t.Error("ten seconds of calls under a millisecond began a trial")
	}
}

func TestAutoSendsACallWhereItIsFaster(t *testing.T) {
	gpu := &Session{pace: WebGPU.pace(network{widest: 128})}
	for _, c := range []struct {
		perRow float64
		rows   int
		wins   bool
	}{
		{1e-8, 1000, false}, {1e-8, 2000, true}, {1e-8, 1e6, true},
		{9e-7, 1e6, false},
		// Padding doubles this call's rows.
		{4e-7, 1 << 14, true}, {4e-7, 1<<14 + 1, false},
	} {
		// The CPU takes a microsecond a row, and the GPU a millisecond a call.
		race := contest{rows: 1e6, seconds: 1, gpu: gpu, latency: 1e-3, perRow: c.perRow}
		if (race.winner(c.rows) != nil) != c.wins {
			t.Errorf("%+v went the other way", c)
		}
	}
}
