package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const (
	progressDelay  = 500 * time.Millisecond
	progressPeriod = 5 * time.Second
	progressTicks  = 1000
)

// progress shows long work on standard error: as a bar on a terminal, and as a line every few
// seconds in a log. Quick work shows nothing.
type progress struct {
	cmd   *cobra.Command
	mutex sync.Mutex
	due   time.Time
	stage string
	done  float64
	bar   *progressbar.ProgressBar
	// reminder repeats the last update, through a stage that sends none.
	reminder *time.Timer
}

func newProgress(cmd *cobra.Command) *progress {
	p := &progress{cmd: cmd, due: time.Now().Add(progressPeriod)}
	if isAttached(cmd) {
		p.due = time.Now()
	} else if isTerminal(cmd.ErrOrStderr()) {
		p.due = time.Now().Add(progressDelay)
		p.bar = progressbar.NewOptions(progressTicks,
			progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetWidth(24),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetPredictTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	return p
}

// update says that the share done, from 0 to 1, of the named stage is finished.
// Any goroutine may call it.
func (p *progress) update(stage string, done float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stage, p.done = stage, done
	if p.reminder == nil {
		p.reminder = time.AfterFunc(time.Second, p.remind)
	}
	p.show()
}

func (p *progress) remind() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.reminder != nil {
		p.show()
		p.reminder.Reset(time.Second)
	}
}

func (p *progress) show() {
	switch {
	case time.Now().Before(p.due):
	case isAttached(p.cmd):
		p.due = time.Now().Add(attachedPeriod)
		sendProgress(p.cmd, p.stage, p.done)
	case p.bar != nil:
		p.bar.Describe(p.stage)
		// A full bar would finish for good, and another stage may follow.
		_ = p.bar.Set(min(int(p.done*progressTicks), progressTicks-1))
	default:
		p.due = time.Now().Add(progressPeriod)
		notify(p.cmd, "%3.0f%% %s", 100*p.done, p.stage)
	}
}

// clear removes the bar, before something else is printed.
func (p *progress) clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.reminder != nil {
		p.reminder.Stop()
		p.reminder = nil
	}
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// note prints a line in place of the bar.
func (p *progress) note(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	notify(p.cmd, "%s", text)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
