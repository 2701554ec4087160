// Command tubular measures the injectivity radius of data, trains diffusion models that fit its
// geometry, samples from them and serves them.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/internal/memory"
)

// interruptedStatus is that of a shell's command after Ctrl-C.
const interruptedStatus = 130

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a tidy stop; a second one kills.
	context.AfterFunc(ctx, stop)
	memory.Pace()
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run executes one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "tubular",
		Short:         "Measure the shape of data, train a diffusion model that fits it, and sample in a few calls",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Bool("json", false, "print one JSON object on standard output")
	root.SetFlagErrorFunc(explainFlag)
	release := func() {}
	addAttachedFlag(root)
	root.PersistentPreRun = func(cmd *cobra.Command, args []string) {
		release = atomicfile.Protect(readsFile(cmd, args))
		if isAttached(cmd) {
			stopWithInput(cmd)
		}
	}
	root.AddCommand(append(commands(), holdCommand())...)
	root.SetArgs(args)
	root.SetIn(stdin)
	output := &standardOutput{writer: stdout}
	root.SetOut(output)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	release()
	// Cobra drops the errors of the help that it prints.
	err = cmp.Or(err, output.failure)
	if err == nil {
		return 0
	}
	message := strings.Replace(err.Error(), context.Canceled.Error(), "interrupted", 1)
	fmt.Fprintln(stderr, "tubular:", strings.Join(strings.Fields(message), " "))
	if errors.Is(err, context.Canceled) {
		return interruptedStatus
	}
	return 1
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		radiusCommand(),
		dimensionCommand(),
		tubeCommand(),
		shapeCommand(),
		phaseCommand(),
		distanceCommand(),
		curvatureCommand(),
		embedCommand(),
		serveCommand(),
		trainCommand(),
		importCommand(),
		sampleCommand(),
		imputeCommand(),
		evaluateCommand(),
		densityCommand(),
		encodeCommand(),
		decodeCommand(),
		reconstructCommand(),
		interpolateCommand(),
		modelsCommand(),
		exportCommand(),
		doctorCommand(),
	}
}

// untilInterrupted returns soon after Ctrl-C, even while work waits for a pipe or cannot look up.
func untilInterrupted[Result any](ctx context.Context, patience time.Duration, work func() (Result, error)) (none Result, _ error) {
	type outcome struct {
		result Result
		err    error
	}
	finished := make(chan outcome, 1)
	go func() {
		result, err := work()
		finished <- outcome{result, err}
	}()
	select {
	case done := <-finished:
		return done.result, done.err
	case <-ctx.Done():
	}
	select {
	case done := <-finished:
		return done.result, cmp.Or(done.err, ctx.Err())
	case <-time.After(patience):
		return none, ctx.Err()
	}
}
