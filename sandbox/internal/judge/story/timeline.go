package story

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	maxKey  = 17
	maxCell = 60
)

func requestTable(requests []control.Request) [][]string {
	var rows [][]string
	for _, r := range requests {
		rows = append(rows, []string{
			r.ID, offset(requests[0].ArrivedAt, r.ArrivedAt), call(r), text.Abridge(r.Key, maxKey), work(r), faults(r.Faults), seen(r),
		})
	}
	return table("REQUEST\tSENT\tCALL\tKEY\tPROVIDER\tFAULT\tCLIENT SAW", rows)
}

// webhookTable has a row for each attempt.
func webhookTable(deliveries []control.Delivery) [][]string {
	var rows [][]string
	for _, d := range deliveries {
		if len(d.Attempts) == 0 {
			rows = append(rows, []string{d.ID, "", d.Event, faults(d.Faults), "nothing: it was not sent"})
		}
		for _, attempt := range d.Attempts {
			answer := attempt.Error
			if attempt.Status != 0 {
				answer = strings.TrimSpace(fmt.Sprintf("%d %s", attempt.Status, attempt.Answer))
			}
			rows = append(rows, []string{d.ID, offset(deliveries[0].CreatedAt, attempt.SentAt), d.Event, faults(d.Faults), answer})
		}
	}
	return table("WEBHOOK\tSENT\tEVENT\tFAULT\tRECEIVER SAID", rows)
}

func booksTable(rows []control.BookRow) [][]string {
	count := func(n *int) string {
		if n == nil {
			return ""
		}
		return strconv.Itoa(*n)
	}
	var cells [][]string
	for _, row := range rows {
		cells = append(cells, []string{
			row.Order, row.Status, row.Amount, count(row.Fulfilled), count(row.Reversed), cmp.Or(row.Payment, text.Abridge(row.Key, maxKey)),
		})
	}
	return table("YOUR BOOKS\tSTATUS\tAMOUNT\tFULFILLED\tREVERSED\tPAYMENT OR KEY", cells)
}

// ledgerTable has a row for each status that a payment has had, timed on the sandbox clock.
func ledgerTable(payments []control.Payment) [][]string {
	var rows [][]string
	for _, p := range payments {
		for i, step := range p.History {
			row := []string{" ", fmt.Sprintf("+%.0fs", step.At.Sub(payments[0].CreatedAt).Seconds()), step.Status, " "}
			if i == 0 {
				row[0], row[3] = p.ID, text.Money(p.Amount, p.Currency)
			}
			rows = append(rows, row)
		}
	}
	return table("THE PROVIDER\tCLOCK\tSTATUS\tAMOUNT", rows)
}

// table puts the first rows under a heading. With no rows it returns nothing.
func table(heading string, rows [][]string) [][]string {
	if len(rows) == 0 {
		return nil
	}
	rows = rows[:min(len(rows), maxSteps)]
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = cmp.Or(cell, "-")
		}
	}
	return append([][]string{strings.Split(heading, "\t")}, rows...)
}

// align returns a table's lines, and how many of them are its heading. Where they would not fit in
// a width above zero, each row takes two.
func align(rows [][]string, width int) (lines []string, heading int) {
	lines = text.Table(rows, maxCell)
	if width <= 0 || !slices.ContainsFunc(lines, func(line string) bool { return utf8.RuneCountInString(line) > width }) {
		return lines, 1
	}
	var folded [][]string
	for _, cells := range rows {
		half := (len(cells) + 1) / 2
		folded = append(folded, cells[:half], append([]string{""}, cells[half:]...))
	}
	return text.Table(folded, maxCell), 2
}

func offset(start, instant time.Time) string {
	return fmt.Sprintf("+%.3fs", instant.Sub(start).Seconds())
}

func call(r control.Request) string {
	switch {
	case r.CopyOf != "":
		return "copy of " + r.CopyOf
	case r.Kind == "other":
		return r.Request.Method + " " + r.Request.Path
	default:
		return r.API + " " + r.Kind
	}
}

// work says what the provider did with a request, whatever the client was told.
func work(r control.Request) string {
	switch {
	case r.Committed:
		return "committed"
	case r.Replayed:
		return "replayed"
	case r.Kind != "create":
		return ""
	case r.State != "done":
		return "no commit yet"
	default:
		return "no commit"
	}
}

func faults(hits []control.Hit) string {
	var names []string
	for _, hit := range hits {
		names = append(names, fmt.Sprintf("%s %s", hit.Do, hit.At))
	}
	return strings.Join(names, ", ")
}

// seen says how a request ended for the client.
func seen(r control.Request) string {
	switch {
	case r.CopyOf != "":
		return ""
	case r.Delivered && r.Answer != nil:
		return fmt.Sprint(r.Answer.Status)
	case r.Ending == control.EndAbandoned:
		return departure(r)
	case r.Ending == control.EndReset:
		return "connection reset"
	case r.Ending == control.EndClosed:
		return "connection closed"
	case r.Ending == control.EndTruncated:
		return "half an answer"
	default:
		return "nothing yet"
	}
}

// departure tells of a client that left. The sandbox sees when only while it holds an answer back:
// work before the commit goes on without the client.
func departure(r control.Request) string {
	after := r.EndedAt.Sub(r.ArrivedAt).Seconds()
	switch {
	case slices.ContainsFunc(r.Faults, func(hit control.Hit) bool { return hit.Do == control.Drip }):
		return fmt.Sprintf("part of an answer, left after %.1fs", after)
	case slices.ContainsFunc(r.Faults, func(hit control.Hit) bool { return hit.Do == control.Hang || hit.At == control.AfterCommit }):
		return fmt.Sprintf("nothing, left after %.1fs", after)
	default:
		return "nothing, left"
	}
}
