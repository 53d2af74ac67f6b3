package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/process"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	readyInterval = 10 * time.Millisecond
	// startTime is how long an app gets to be ready, unless a fifth of a raised --timeout is more.
	startTime = time.Minute
)

// app is one long-running process, through all its restarts in one scenario.
type app struct {
	line    string
	command process.Command
	output  process.Tail
	tree    *process.Tree
}

// apps is the shop's servers and workers. It is safe for concurrent use.
type apps struct {
	// ready is the URL to poll or, if empty, port is the one that has to accept.
	ready, port string
	limit       time.Duration

	mu       sync.Mutex
	all      []*app
	serving  bool
	restarts int
	stopped  bool
	// failure is why a restart could not start them.
	failure error
}

func newApps(config Config, port string) *apps {
	return &apps{ready: withPort(config.Ready, port), port: port, limit: min(config.Timeout, max(startTime, config.Timeout/5))}
}

// start launches the apps, and returns once they serve.
func (a *apps) start(ctx context.Context, config Config, env environment) error {
	a.mu.Lock()
	for _, line := range config.Apps {
		one := &app{line: line, command: env.line(line, config.Dir)}
		one.command.Output = &one.output
		a.all = append(a.all, one)
	}
	a.launch()
	a.mu.Unlock()
	return a.await(ctx)
}

func (a *apps) launch() {
	a.serving = false
	for _, one := range a.all {
		var err error
		if one.tree, err = process.Start(one.command); err != nil {
			a.failure = fmt.Errorf("--app %s: %w", one.line, err)
		}
	}
}

// crash carries out restartClient. It returns once the apps are dead, and new ones are starting.
func (a *apps) crash() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.stopped {
		a.end((*process.Tree).Kill)
		a.restarts++
		a.launch()
	}
}

func (a *apps) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopped = true
	a.end((*process.Tree).Stop)
}

func (a *apps) end(how func(*process.Tree)) {
	var ending sync.WaitGroup
	for _, one := range a.all {
		if tree := one.tree; tree != nil {
			ending.Go(func() { how(tree) })
		}
		one.tree = nil
	}
	ending.Wait()
}

// exited returns the first app that has ended by itself, or nil, and its exit status.
func (a *apps) exited() (*app, int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, one := range a.all {
		if one.tree == nil {
			continue
		}
		select {
		case <-one.tree.Exited():
			one.tree.Stop() // so that its output is whole
			return one, one.tree.Code()
		default:
		}
	}
	return nil, 0
}

// await returns once the apps serve, after their latest start.
func (a *apps) await(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, a.limit)
	defer cancel()
	for last := errors.New("it was never tried"); ; {
		a.mu.Lock()
		serving, restarts, failure := a.serving || len(a.all) == 0, a.restarts, a.failure
		a.mu.Unlock()
		if serving || failure != nil {
			return failure
		}
		if one, code := a.exited(); one != nil {
			return exitedError(one, code)
		}
		err := a.probe(limited)
		if err == nil {
			a.mu.Lock()
			a.serving = a.restarts == restarts
			a.mu.Unlock()
			continue
		}
		if limited.Err() == nil {
			last = err
		}
		select {
		case <-time.After(readyInterval):
		case <-limited.Done():
			return cmp.Or(ctx.Err(), a.notReadyError(last))
		}
	}
}

func (a *apps) probe(ctx context.Context) error {
	if a.ready == "" {
		// By name, so that an app on ::1 alone is found too.
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort("localhost", a.port))
		if err == nil {
			_ = conn.Close()
		}
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.ready, nil)
	if err != nil {
		return err
	}
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}

func (a *apps) restartCount() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.restarts
}

// outputs returns what each app last wrote.
func (a *apps) outputs() (all []Output) {
	for _, one := range a.all {
		all = append(all, Output{From: "--app " + text.Clip(one.line, 60), Lines: one.output.Lines()})
	}
	return all
}

const appAdvice = `An app must stay in the foreground until it is stopped. Each scenario gives it a new $PORT, so quote the line:
  --app 'gunicorn -b 127.0.0.1:$PORT shop:app' --ready 'http://127.0.0.1:$PORT/health'`

func exitedError(one *app, code int) error {
	return &WiringError{
		Subject: "--app " + one.line, Problem: fmt.Sprintf("exited by itself, with status %d", code),
		Output: one.output.Lines(), Advice: appAdvice,
	}
}

func (a *apps) notReadyError(last error) error {
	var output []string
	for _, one := range a.all {
		output = append(output, one.output.Lines()...)
	}
	return &WiringError{
		Subject: "the app",
		Problem: fmt.Sprintf("was not ready at %s after %v: %v", cmp.Or(a.ready, "port "+a.port), control.Duration(a.limit), last),
		Output:  output, Advice: appAdvice + "\nIf it is only slow to start, raise --timeout.",
	}
}
