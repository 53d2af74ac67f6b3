package cli

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fatih/color"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	logBacklog = 8192
	// logFlushTime bounds the wait for the last lines, since no one may be reading them.
	logFlushTime = 200 * time.Millisecond
)

// requestLog writes a line a request. If its reader falls behind, it skips lines and says so,
// rather than hold up the APIs.
type requestLog struct {
	out     io.Writer
	lines   chan string
	skipped atomic.Int64
}

func newRequestLog(out io.Writer) *requestLog {
	return &requestLog{out: out, lines: make(chan string, logBacklog)}
}

func (l *requestLog) add(in string, entry journal.Entry) {
	select {
	case l.lines <- logLine(in, &entry):
	default:
		l.skipped.Add(1)
	}
}

func (l *requestLog) start() (stop func()) {
	const end = ""
	done := make(chan struct{})
	go func() {
		defer close(done)
		for line := <-l.lines; line != end; line = <-l.lines {
			fmt.Fprintln(l.out, line)
			if len(l.lines) == 0 && l.skipped.Load() > 0 {
				fmt.Fprintf(l.out, "(%s not logged: the output was not read fast enough)\n", text.Count(int(l.skipped.Swap(0)), "request"))
			}
		}
	}()
	return func() {
		go func() { l.lines <- end }()
		select {
		case <-done:
		case <-time.After(logFlushTime):
		}
	}
}

func logLine(in string, entry *journal.Entry) string {
	var words []string
	say := func(style color.Attribute, format string, arguments ...any) {
		words = append(words, color.New(style).Sprint(text.Printable(fmt.Sprintf(format, arguments...))))
	}
	say(color.Faint, "%s", time.Now().Format("15:04:05.000"))
	if in != namespace.Default {
		say(color.FgBlue, "[%s]", in)
	}
	say(color.Reset, "%s %s %s", entry.API.Name, entry.Method, text.Clip(entry.Target, 120))
	if entry.Key != "" {
		say(color.Faint, "key=%s", text.Clip(entry.Key, 60))
	}

	switch status := entry.Answer.Status; {
	case entry.CopyOf != 0:
		say(color.FgMagenta, "(the network's copy)")
	case entry.CommitAfter > entry.EndsAfter:
		say(color.FgMagenta, "(landed late)")
	case !entry.Delivered():
		say(color.FgRed, "%s", map[control.Ending]string{
			control.EndAbandoned: "client gave up", control.EndClosed: "closed",
			control.EndReset: "reset", control.EndTruncated: "cut short",
		}[entry.Ending])
	case status >= 500:
		say(color.FgRed, "%d", status)
	case status >= 400:
		say(color.FgYellow, "%d", status)
	default:
		say(color.FgGreen, "%d", status)
	}

	switch {
	case entry.Committed:
		say(color.FgGreen, "committed %s", entry.Payment)
	case entry.Replayed:
		say(color.FgCyan, "replayed %s", entry.Payment)
	case entry.Running():
		say(color.FgMagenta, "still under way")
	}
	for _, hit := range entry.Faults {
		say(color.FgMagenta, "fault: %s %s", hit.Do, hit.At)
	}
	say(color.Faint, "%.1fms", max(entry.EndsAfter, entry.CommitAfter).Seconds()*1000)
	if entry.Answer.Hint != "" {
		say(color.FgYellow, "%s", text.Clip(entry.Answer.Hint, 300))
	}
	return strings.Join(words, "  ")
}
