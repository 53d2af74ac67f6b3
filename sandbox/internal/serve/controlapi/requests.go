package controlapi

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

var statusFilter = regexp.MustCompile(`^[1-5](\d\d|xx)$`)

func (c call) listRequests() (any, error) {
	keep, err := c.requestFilter()
	if err != nil {
		return nil, err
	}
	wait, err := c.patience("wait")
	if err != nil {
		return nil, err
	}

	var page control.List[control.Request]
	c.await(wait, sparingly(func() bool {
		page, err = requests(c.in.Journal.Snapshot(), keep).page(c)
		return err != nil || slices.ContainsFunc(page.Items, func(r control.Request) bool { return r.State != "running" })
	}))
	return page, err
}

func requests(snapshot journal.Snapshot, keep func(*journal.Entry) bool) listing[*journal.Entry, control.Request] {
	return listing[*journal.Entry, control.Request]{
		records: snapshot.Entries, keep: keep, view: (*journal.Entry).View,
		position: func(id string) (int, error) {
			parsed, err := journal.ParseID(id)
			return int(parsed) - int(snapshot.Dropped) - 1, err
		},
	}
}

func (c call) requestFilter() (func(*journal.Entry) bool, error) {
	api, err := c.choice("api", c.Namespaces.APIs().Names()...)
	if err != nil {
		return nil, err
	}
	state, err := c.choice("state", "running", "held", "done")
	if err != nil {
		return nil, err
	}
	status, key, sought := strings.ToLower(c.query.Get("status")), c.query.Get("key"), strings.ToLower(c.query.Get("q"))
	if status != "" && !statusFilter.MatchString(status) {
		return nil, fmt.Errorf("status: %q is neither an HTTP status, such as 409, nor a class, such as 5xx", text.Clip(status, 20))
	}
	if api+state+status+key+sought == "" {
		return nil, nil
	}
	status = strings.TrimSuffix(status, "xx")
	return func(entry *journal.Entry) bool {
		return (api == "" || entry.API.Name == api) && (key == "" || entry.Key == key) &&
			(state == "" || entry.State() == state) &&
			(status == "" || strings.HasPrefix(strconv.Itoa(entry.Answer.Status), status)) &&
			(sought == "" || mentions(entry, sought))
	}, nil
}

// mentions looks for lower-case text in an entry.
func mentions(entry *journal.Entry, sought string) bool {
	for _, field := range [...]string{entry.Target, entry.Key, entry.Operation, entry.Payment, entry.Answer.Hint} {
		if strings.Contains(strings.ToLower(field), sought) {
			return true
		}
	}
	return bytes.Contains(bytes.ToLower(entry.Body), []byte(sought)) ||
		bytes.Contains(bytes.ToLower(entry.Answer.Body), []byte(sought))
}

func (c call) readRequest() (any, error) {
	if id, err := journal.ParseID(c.param); err == nil {
		if entry, found := c.in.Journal.Find(id); found {
			return entry.View(), nil
		}
	}
	return nil, c.notFound("journal entry")
}
