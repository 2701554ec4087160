package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// report prints a command's result: as one JSON object under --json, and otherwise as the lines
// that text writes, with their tab-separated cells aligned.
func report(cmd *cobra.Command, result any, text func(w io.Writer)) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		err := json.NewEncoder(cmd.OutOrStdout()).Encode(result)
		if err != nil || !isAttached(cmd) {
			return err
		}
	}
	aligned := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	text(aligned)
	return aligned.Flush()
}

// reportText is report for a result that prints itself.
func reportText(cmd *cobra.Command, result fmt.Stringer) error {
	return report(cmd, result, func(w io.Writer) { fmt.Fprint(w, result) })
}

func notifyAll(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		notify(cmd, "%s", note)
	}
}

// notify prints one line on standard error.
func notify(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
}

// seedFlag adds --seed. Left out, the seed is drawn at random, small enough to retype;
// a command reports the seed that it used.
func seedFlag(cmd *cobra.Command) *uint64 {
	seed := cmd.Flags().Uint64("seed", 0, "seed of the random numbers (default: drawn at random, and reported)")
	*seed = uint64(rand.Uint32())
	return seed
}

// argumentCount accepts from least to most arguments, and otherwise shows the usage line.
func argumentCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments (%d); usage: %s", len(args), cmd.UseLine())
		}
		return nil
	}
}

// explainFlag says what a flag takes, in place of the number parser's own words.
func explainFlag(cmd *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if number, isNumber := errors.AsType[*strconv.NumError](err); ok && isNumber {
		byType := map[string]string{"int": "a whole number, such as 1000", "uint64": "a whole number from 0 up"}
		takes := cmp.Or(byType[invalid.GetFlag().Value.Type()], "a number, such as 0.5")
		if errors.Is(number, strconv.ErrRange) {
			takes = "a smaller number"
		}
		err = fmt.Errorf("--%s takes %s, not %q", invalid.GetFlag().Name, takes, invalid.GetValue())
	}
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}

// standardOutput explains a failure to write, and remembers it.
type standardOutput struct {
	writer  io.Writer
	failure error
}

func (s *standardOutput) Write(p []byte) (int, error) {
	n, err := s.writer.Write(p)
	if err != nil {
		s.failure = fmt.Errorf("cannot write to standard output: %w; send it elsewhere", withoutPath(err))
		return n, s.failure
	}
	return n, nil
}
