package story

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	maxKey  = 17
	maxCell = 60
)

// timeline returns an aligned table of requests under its heading, or nothing if there are none.
func timeline(requests []control.Request) []string {
	if len(requests) == 0 {
		return nil
	}
	var table strings.Builder
	aligned := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(aligned, "REQUEST\tSENT\tCALL\tKEY\tPROVIDER\tFAULT\tCLIENT SAW")
	for _, r := range requests {
		sent := fmt.Sprintf("+%.3fs", r.ArrivedAt.Sub(requests[0].ArrivedAt).Seconds())
		cells := []string{r.ID, sent, call(r), text.Abridge(r.Key, maxKey), work(r), faults(r), seen(r)}
		for i, cell := range cells {
			cells[i] = text.Printable(text.Clip(cmp.Or(cell, "-"), maxCell))
		}
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	_ = aligned.Flush()
	return strings.Split(strings.TrimSuffix(table.String(), "\n"), "\n")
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

func faults(r control.Request) string {
	var hits []string
	for _, hit := range r.Faults {
		hits = append(hits, fmt.Sprintf("%s %s", hit.Do, hit.At))
	}
	return strings.Join(hits, ", ")
}

// seen says how a request ended for the client.
func seen(r control.Request) string {
	switch {
	case r.CopyOf != "":
		return ""
	case r.Delivered && r.Answer != nil:
		return fmt.Sprint(r.Answer.Status)
	case r.Ending == control.EndAbandoned:
		return fmt.Sprintf("nothing, left after %.1fs", r.EndedAt.Sub(r.ArrivedAt).Seconds())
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
