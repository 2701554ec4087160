package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
)

// Package pytubular runs commands with --attached. Such a command stops when its standard input ends, as it does
// however Python dies. Its progress is lines of JSON, and its report is both the JSON and the text.
const attachedFlag = "attached"

const (
	// orphanPatience is the time that a command gets for a tidy stop, once nobody is left to kill it.
	orphanPatience = 3 * time.Second
	// attachedPeriod is the time between two lines of progress.
	attachedPeriod = 200 * time.Millisecond
)

func addAttachedFlag(root *cobra.Command) {
	root.PersistentFlags().Bool(attachedFlag, false, "run for pytubular")
	root.PersistentFlags().Lookup(attachedFlag).Hidden = true
}

func isAttached(cmd *cobra.Command) bool {
	attached, _ := cmd.Flags().GetBool(attachedFlag)
	return attached
}

// stopWithInput ends the command's context when its standard input ends.
func stopWithInput(cmd *cobra.Command) {
	ctx, stop := context.WithCancel(cmd.Context())
	cmd.SetContext(ctx)
	input := cmd.InOrStdin()
	go func() {
		_, _ = io.Copy(io.Discard, input)
		stop()
		exitSoon()
	}()
}

func exitSoon() {
	time.AfterFunc(orphanPatience, func() { os.Exit(interruptedStatus) })
}

// progressMark starts a line of progress. No note starts with a control character.
const progressMark = "\x1e"

func sendProgress(cmd *cobra.Command, stage string, done float64) {
	line, err := json.Marshal([]any{stage, done})
	if err == nil {
		notify(cmd, "%s%s", progressMark, line)
	}
}
