package controlapi

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	defaultLimit = 100
	maxLimit     = 100_000
)

// paged returns the paging parameters followed by a listing's filters.
func paged(filters ...string) []string {
	return append([]string{"limit", "after", "order"}, filters...)
}

// listing is a collection to take a page from.
type listing[Record, View any] struct {
	// records is oldest first.
	records []Record
	// position returns the index of the record with that ID, which may lie outside records.
	position func(id string) (int, error)
	// keep, if set, filters.
	keep func(Record) bool
	view func(Record) View
}

// positionBy finds a record by going through them all.
func positionBy[Record any](records []Record, idOf func(Record) string) func(string) (int, error) {
	return func(id string) (int, error) {
		position := slices.IndexFunc(records, func(record Record) bool { return idOf(record) == id })
		if position < 0 {
			return 0, unknownID(id)
		}
		return position, nil
	}
}

func unknownID(id string) error { return fmt.Errorf("no item has the id %q", text.Clip(id, 100)) }

// pageOf pages a short list that is already in its public form.
func pageOf[View any](c call, views []View, idOf func(View) string) (control.List[View], error) {
	return listing[View, View]{records: views, position: positionBy(views, idOf), view: func(v View) View { return v }}.page(c)
}

func (l listing[Record, View]) page(c call) (control.List[View], error) {
	page := control.List[View]{Total: len(l.records)}
	limit, next, step, err := l.bounds(c)
	if err != nil {
		return page, err
	}
	for ; 0 <= next && next < len(l.records) && len(page.Items) < limit; next += step {
		if l.keep == nil || l.keep(l.records[next]) {
			page.Items = append(page.Items, l.view(l.records[next]))
		}
	}
	if l.keep != nil {
		for _, record := range l.records {
			if !l.keep(record) {
				page.Total--
			}
		}
	}
	return page, nil
}

// bounds reads the paging parameters: how many records to take, from which index, in which direction.
func (l listing[Record, View]) bounds(c call) (limit, first, step int, err error) {
	limit = defaultLimit
	if given := c.query.Get("limit"); given != "" {
		if limit, err = strconv.Atoi(given); err != nil || limit < 0 || limit > maxLimit {
			return 0, 0, 0, fmt.Errorf("limit: %q is not a whole number from 0 to %d", text.Clip(given, 20), maxLimit)
		}
	}
	order, err := c.choice("order", "oldest", "newest")
	if err != nil {
		return 0, 0, 0, err
	}
	last, newest := len(l.records)-1, order == "newest"
	after := -1
	if newest {
		after = last + 1
	}
	if id := c.query.Get("after"); id != "" {
		if after, err = l.position(id); err != nil {
			return 0, 0, 0, fmt.Errorf("after: %w", err)
		}
	}
	if newest {
		return limit, min(after-1, last), -1, nil
	}
	return limit, max(after+1, 0), 1, nil
}
