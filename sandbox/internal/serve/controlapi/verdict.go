package controlapi

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/evidence"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// hangUpTime is how long a verdict waits for running requests. A client that has just timed out
// may ask for its verdict before the server has seen its connection close.
const hangUpTime = 250 * time.Millisecond

func (c call) judge() (any, error) {
	strict, err := c.choice("strict", "true", "false")
	if err != nil {
		return nil, err
	}
	ignore := c.list("ignore")
	for i, id := range ignore {
		if ignore[i], err = text.Choose(id, finding.IDs()); err != nil {
			return nil, fmt.Errorf("ignore: %w", err)
		}
	}
	options, err := c.historyOptions("after")
	if err != nil {
		return nil, err
	}

	c.await(hangUpTime, c.in.Journal.Idle)
	c.awaitWebhooks(hangUpTime, c.in.Webhooks.Idle)
	return verdict.Judge(history.Build(evidence.Collect(c.in), options), verdict.Policy{Strict: strict == "true", Ignore: ignore}), nil
}

func (c call) readBooks() ([]control.BookRow, error) {
	data, tooLarge, err := c.conn.ReadBody(books.MaxBytes)
	if tooLarge {
		return nil, refusal(http.StatusRequestEntityTooLarge, "the books are larger than the limit of %d MiB", books.MaxBytes>>20)
	}
	if err != nil {
		return nil, err
	}
	return books.Parse("books", data, c.Namespaces.APIs())
}

// historyOptions reads the baseline, the books of a POST, and the parameter that says where the history begins.
func (c call) historyOptions(begin string) (options history.Options, err error) {
	if given := c.query.Get(begin); given != "" {
		if options.After, err = journal.ParseID(given); err != nil {
			return options, fmt.Errorf("%s: %w", begin, err)
		}
	}
	if options.Baseline, err = c.baseline(); err == nil && c.request.Method == http.MethodPost {
		options.Rows, err = c.readBooks()
	}
	return options, err
}

// baseline reads the values of ?baseline=API:PAYMENTS:KEYS. It returns nil if there are none.
func (c call) baseline() (map[string]control.Usage, error) {
	var baseline map[string]control.Usage
	for _, given := range c.list("baseline") {
		name, counts, _ := strings.Cut(given, ":")
		api, err := c.Namespaces.APIs().Find(name)
		if err != nil {
			return nil, fmt.Errorf("baseline: %w", err)
		}
		first, second, _ := strings.Cut(counts, ":")
		payments, errPayments := strconv.ParseUint(first, 10, 31)
		keys, errKeys := strconv.ParseUint(second, 10, 31)
		if errPayments != nil || errKeys != nil {
			return nil, fmt.Errorf("baseline: %q is not API:PAYMENTS:KEYS, such as bob:2:2", text.Clip(given, 100))
		}
		if baseline == nil {
			baseline = map[string]control.Usage{}
		}
		baseline[api.Name] = control.Usage{Payments: int(payments), Keys: int(keys)}
	}
	return baseline, nil
}
