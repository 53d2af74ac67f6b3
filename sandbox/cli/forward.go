package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
)

const (
	// pullTime stays under the idle limit of any proxy between here and the sandbox.
	pullTime = 20 * time.Second
	// reconnectPause is the wait before a sandbox that has gone is tried again.
	reconnectPause = 500 * time.Millisecond
)

type forwardCommand struct {
	To string `required:"" placeholder:"URL" help:"The receiver. If the URL has no path, each webhook keeps its own path and query."`
	remoteFlags

	printing sync.Mutex
}

func (*forwardCommand) Help() string {
	return `While it runs, every webhook of the namespace goes through it. Use it when the sandbox cannot reach
your receiver, as from a container to the host's loopback.

Examples:

	paysandbox forward --to http://127.0.0.1:3000/webhooks
	paysandbox forward --to http://127.0.0.1:3000 --url http://127.0.0.1:49153`
}

func (c *forwardCommand) Run(ctx context.Context, out *output) error {
	if err := checkURL("to", c.To); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	pull := func(wait time.Duration) error {
		return c.with(ctx, func(pulling context.Context, client *control.Client) error {
			attempts, err := client.PullErrands(pulling, c.To, wait)
			for _, attempt := range attempts {
				running.Go(func() { c.forward(ctx, out, client, attempt) })
			}
			return err
		})
	}
	if err := pull(0); err != nil {
		return err
	}
	for {
		c.printLine(out, "Forwarding the webhooks of %s to %s", c.URL, c.To)
		var err error
		for err == nil {
			err = pull(pullTime)
		}
		if ctx.Err() == nil {
			c.printLine(out, "Waiting for the sandbox: %v", err)
		}
		for ; err != nil; err = pull(0) {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(reconnectPause):
			}
		}
	}
}

// forward posts one webhook, and tells the sandbox how that went.
func (c *forwardCommand) forward(ctx context.Context, out *output, client *control.Client, attempt control.Errand) {
	target := c.destination(attempt.URL)
	posting, cancel := context.WithTimeout(ctx, webhook.AnswerTime)
	defer cancel()
	// The address guard is for URLs that come from requests. The user typed this one, so it is allowed.
	poster := webhook.Poster{AllowHosts: []string{target.Hostname()}}
	answer, err := poster.Post(posting, webhook.Request{URL: target.String(), Header: attempt.Headers, Body: []byte(attempt.Body)})
	report := control.ErrandReport{Status: answer.Status, Answer: answer.Body}
	if err != nil {
		report.Error = err.Error()
	}
	outcome := cmp.Or(report.Error, strconv.Itoa(report.Status))

	// An attempt that an interrupt cut short is reported too, so that its retry need not wait.
	reporting, cancel := context.WithTimeout(context.WithoutCancel(ctx), webhook.AnswerTime)
	defer cancel()
	err = client.ReportErrand(reporting, attempt.ID, report)
	if problem, ok := errors.AsType[*control.Problem](err); ok && problem.Status == http.StatusNotFound {
		outcome += " (the sandbox was no longer waiting)"
	} else if err != nil {
		outcome += " (the sandbox could not be told: " + err.Error() + ")"
	}
	c.printLine(out, "%s %s -> %s %s", attempt.Delivery, attempt.Event, target.Redacted(), outcome)
}

// destination is --to, with the path and query of the webhook's own URL if it has none.
func (c *forwardCommand) destination(own string) *url.URL {
	target, _ := url.Parse(c.To) // Run has checked it
	if original, err := url.Parse(own); err == nil && strings.Trim(target.RequestURI(), "/") == "" {
		target.Path, target.RawPath, target.RawQuery = original.Path, original.RawPath, original.RawQuery
	}
	return target
}

func (c *forwardCommand) printLine(out *output, format string, arguments ...any) {
	c.printing.Lock()
	defer c.printing.Unlock()
	out.line(format, arguments...)
}
