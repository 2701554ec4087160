package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// pytubular runs commands with --attached FOLDER. Such a command stops when its standard input ends, as it does
// however Python dies. Its progress is lines of JSON, and its report is both the JSON and the text.
const attachedFlag = "attached"

// scratchPrefix starts the name of that folder, which holds copies of the user's data for the one command.
const scratchPrefix = "pytubular-"

const (
	// orphanPatience is the time that a command gets for a tidy stop, once nobody is left to kill it.
	orphanPatience = 3 * time.Second
	// attachedPeriod is the time between two lines of progress.
	attachedPeriod = 200 * time.Millisecond
)

func addAttachedFlag(root *cobra.Command) {
	root.PersistentFlags().String(attachedFlag, "", "run for pytubular, with this temporary folder")
	root.PersistentFlags().Lookup(attachedFlag).Hidden = true
}

func isAttached(cmd *cobra.Command) bool {
	return cmd.Flags().Changed(attachedFlag)
}

// stopWithInput ends the command's context when its standard input ends, and clears up in Python's place.
func stopWithInput(cmd *cobra.Command) {
	ctx, stop := context.WithCancel(cmd.Context())
	cmd.SetContext(ctx)
	input, scratch := cmd.InOrStdin(), cmd.Flag(attachedFlag).Value.String()
	go func() {
		_, _ = io.Copy(io.Discard, input)
		if strings.HasPrefix(filepath.Base(scratch), scratchPrefix) {
			_ = os.RemoveAll(scratch)
		}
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
