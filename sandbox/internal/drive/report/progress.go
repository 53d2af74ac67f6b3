package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	redrawInterval = 250 * time.Millisecond
	// reminderInterval spaces the lines that stand in for the status line in a log.
	reminderInterval = 15 * time.Second
	eraseLine        = "\r\x1b[K"
)

// progress shows what is running: on a terminal in a status line below the output, and elsewhere in
// a plain line now and then.
type progress struct {
	out io.Writer
	// width is the terminal's, or zero if out is none.
	width int

	mu      sync.Mutex
	running []*task
	drawn   bool
}

type task struct {
	name  string
	began time.Time
	timer *time.Timer
}

func (t *task) String() string {
	return fmt.Sprintf("%s (%v)", text.Printable(t.name), time.Since(t.began).Truncate(time.Second))
}

// Begun shows a scenario as running until ended is called.
func (p *progress) Begun(name string) (ended func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t, interval := &task{name: name, began: time.Now()}, reminderInterval
	if p.width > 0 {
		interval = redrawInterval
	}
	t.timer = time.AfterFunc(interval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !slices.Contains(p.running, t) {
			return
		}
		if p.width == 0 {
			fmt.Fprintf(p.out, "  still running %v\n", t)
		}
		p.redraw("")
		t.timer.Reset(interval)
	})
	p.running = append(p.running, t)
	p.redraw("")
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		t.timer.Stop()
		p.running = slices.DeleteFunc(p.running, func(other *task) bool { return other == t })
		p.redraw("")
	}
}

// print writes whole lines, which must be safe, above the status line.
func (p *progress) print(lines string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.redraw(lines)
}

func (p *progress) redraw(above string) {
	if p.drawn {
		above = eraseLine + above
	}
	if p.drawn = p.width > 0 && len(p.running) > 0; p.drawn {
		names := make([]string, len(p.running))
		for i, t := range p.running {
			names[i] = t.String()
		}
		// A line that wrapped could not be erased.
		above += text.Clip("  running "+strings.Join(names, ", "), max(2, p.width-1))
	}
	_, _ = io.WriteString(p.out, above)
}
