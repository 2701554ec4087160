package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gonum.org/v1/gonum/stat"
)

const (
	// soakClients keep the server busy while its capacity is measured, and are too few to be refused.
	soakClients, capacityTime = 16, 15 * time.Second
	soakPeriods               = 10
	// mostGrowth is what flat memory may rise by from the second third of a soak to the last.
	mostGrowth = 1.1
)

// A soak sends a mix of errands to a server, and counts what comes of them.
type soak struct {
	server *server
	client *http.Client
	// deck holds each errand as often as its weight, shuffled.
	deck []errand

	mutex    sync.Mutex
	dealt    int
	outcomes map[string]int
	faults   []error
}

// benchSoak overloads the real program, and fails on a crash, a wrong status or growing memory.
func benchSoak(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("soak", flag.ContinueOnError)
	minutes := flags.Float64("minutes", 10, "how long the overload lasts")
	if err := flags.Parse(args); err != nil {
		return err
	}
	server, err := startTubular(ctx, "")
	if err != nil {
		return err
	}
	s := &soak{server: server, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}, outcomes: map[string]int{}}
	for _, e := range soakMix() {
		s.deck = append(s.deck, slices.Repeat([]errand{e}, e.weight)...)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(s.deck), reflect.Swapper(s.deck))
	err = s.run(ctx, time.Duration(*minutes*float64(time.Minute)))
	s.client.CloseIdleConnections()
	return errors.Join(err, server.stop())
}

func (s *soak) run(ctx context.Context, duration time.Duration) error {
	before, err := s.server.sample(ctx, smallRequest, 1)
	if err != nil {
		return err
	}
	capacity := s.capacity(ctx)
	fmt.Printf("\nThe server's capacity for the mix is %.0f requests a second, and it is sent %.0f.\n", capacity, 2*capacity)
	overloading, stop := context.WithCancel(ctx)
	var senders sync.WaitGroup
	senders.Go(func() { s.overload(overloading, 2*capacity) })
	growth, err := s.watch(ctx, duration)
	stop()
	senders.Wait()
	if err != nil {
		return err
	}
	fmt.Printf("\nMean memory in the last third is %.3f times that in the second. Faults: %d.\n", growth, len(s.faults))
	faults := s.faults[:min(len(s.faults), 10)]
	if growth > mostGrowth {
		faults = append(faults, errors.New("the server's memory grows"))
	}
	if after, err := s.server.sample(ctx, smallRequest, 1); err != nil || !reflect.DeepEqual(before, after) {
		faults = append(faults, errors.New("a seed no longer gives its samples"), err)
	}
	return errors.Join(faults...)
}

// send runs the deck's next errand.
func (s *soak) send(ctx context.Context) {
	s.mutex.Lock()
	e := s.deck[s.dealt%len(s.deck)]
	s.dealt++
	s.mutex.Unlock()
	outcome, fault := e.run(ctx, s.client, s.server)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.outcomes[outcome]++; fault != nil {
		s.faults = append(s.faults, fault)
	}
}

// capacity is the errands a second of clients who each wait for their last answer.
func (s *soak) capacity(ctx context.Context) float64 {
	ctx, stop := context.WithTimeout(ctx, capacityTime)
	defer stop()
	var clients sync.WaitGroup
	for range soakClients {
		clients.Go(func() {
			for ctx.Err() == nil {
				s.send(ctx)
			}
		})
	}
	clients.Wait()
	clear(s.outcomes)
	return float64(s.dealt) / capacityTime.Seconds()
}

// overload starts errands at a rate, whether or not the earlier ones have been answered.
func (s *soak) overload(ctx context.Context, rate float64) {
	var errands sync.WaitGroup
	for began, started := time.Now(), 0.0; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		for ; started < rate*time.Since(began).Seconds(); started++ {
			errands.Go(func() { s.send(ctx) })
		}
	}
	errands.Wait()
}

// watch prints each period's outcomes and memory, and returns the memory's growth.
func (s *soak) watch(ctx context.Context, duration time.Duration) (growth float64, err error) {
	const readingsInPeriod = 6
	printHeader("Minutes", "Mean RSS, MB", "Most", "Outcomes")
	ticker := time.NewTicker(max(duration/(soakPeriods*readingsInPeriod), time.Millisecond))
	defer ticker.Stop()
	var readings []float64
	for period := range soakPeriods {
		for range readingsInPeriod {
			<-ticker.C
			megabytes, err := s.server.residentMegabytes(ctx)
			if err != nil {
				return 0, err
			}
			readings = append(readings, megabytes)
		}
		latest := readings[period*readingsInPeriod:]
		printRow(duration.Minutes()*float64(period+1)/soakPeriods, stat.Mean(latest, nil), slices.Max(latest), s.takeOutcomes())
	}
	third := len(readings) / 3
	return stat.Mean(readings[2*third:], nil) / stat.Mean(readings[third:2*third], nil), nil
}

func (s *soak) takeOutcomes() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var counts []string
	for _, outcome := range slices.Sorted(maps.Keys(s.outcomes)) {
		counts = append(counts, fmt.Sprintf("%s: %d", outcome, s.outcomes[outcome]))
	}
	clear(s.outcomes)
	return strings.Join(counts, ", ")
}

// residentMegabytes is the operating system's figure, which includes ONNX Runtime's memory.
func (s *server) residentMegabytes(ctx context.Context) (float64, error) {
	text, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(s.cmd.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("cannot read the server's memory: %w", err)
	}
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil || kilobytes == 0 {
		return 0, errors.New("the server has crashed")
	}
	return kilobytes / 1024, nil
}
