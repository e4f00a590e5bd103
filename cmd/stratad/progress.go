package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// patience is how long a command may take before a terminal is shown that it is at work.
const patience = 400 * time.Millisecond

// working shows a spinner with the time taken until done is called, which must be before anything is printed.
func working(what string) (done func()) {
	if !onTerminal() {
		return func() {}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		var spinner *progressbar.ProgressBar
		for wait := patience; ; wait = 100 * time.Millisecond {
			select {
			case <-time.After(wait):
				if spinner == nil {
					spinner = progressbar.NewOptions(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(what),
						progressbar.OptionSpinnerType(14), progressbar.OptionSetSpinnerChangeInterval(0))
					defer spinner.Clear() //nolint:errcheck // only for show
				}
				_ = spinner.Add(1)
			case <-stop:
				return
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}

// counting shows a bar from the first call of reached until the one that reaches total.
func counting(what string, total int64) (reached func(int64)) {
	if !onTerminal() {
		return func(int64) {}
	}
	bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish())
	return func(count int64) { _ = bar.Set64(count) } // only for show
}
