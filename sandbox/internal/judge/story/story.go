// Package story tells a verdict to a person: each finding with a timeline of its requests and its fix,
// then the reasons why the evidence was not enough. It needs only the control API.
//
// Gather a story while the sandbox still holds the requests, and Write it at any time after.
package story

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

const (
	// maxAlike bounds the findings told with one ID and severity, and so all that are told.
	maxAlike = 3
	// maxSteps bounds a timeline.
	maxSteps = 12
)

// Story is a verdict, cut down to what a person will read, with its evidence.
type Story struct {
	Chapters []Chapter
	Reasons  []string
}

// Chapter is one finding.
type Chapter struct {
	control.Finding
	// Timeline holds the finding's requests that the journal still has, oldest first.
	Timeline []control.Request
	// Deliveries holds the finding's webhooks that the sandbox still has.
	Deliveries []control.Delivery
	// Untold counts the findings like this one that the story leaves out after it.
	Untold int
}

// Gather reads the evidence for a verdict. It makes a bounded number of calls, however many findings
// there are. Beside an error it returns the story with some timelines missing, still fit to write.
func Gather(ctx context.Context, sandbox *control.Client, verdict control.Verdict) (Story, error) {
	story := outline(verdict)
	for i := range story.Chapters {
		if err := story.Chapters[i].gatherRequests(ctx, sandbox); err != nil {
			return story, err
		}
		if err := story.Chapters[i].gatherWebhooks(ctx, sandbox); err != nil {
			return story, err
		}
	}
	return story, nil
}

func (c *Chapter) gatherRequests(ctx context.Context, sandbox *control.Client) error {
	for _, id := range c.Requests[:min(len(c.Requests), maxSteps)] {
		request, err := sandbox.Request(ctx, id)
		if problem, ok := errors.AsType[*control.Problem](err); ok && problem.Status == http.StatusNotFound {
			continue // A full journal has dropped it since.
		}
		if err != nil {
			return fmt.Errorf("reading request %s: %w", id, err)
		}
		c.Timeline = append(c.Timeline, request)
	}
	return nil
}

// gatherWebhooks looks among those of the finding's payments.
func (c *Chapter) gatherWebhooks(ctx context.Context, sandbox *control.Client) error {
	if len(c.Webhooks) == 0 || len(c.Payments) == 0 {
		return nil
	}
	list, err := sandbox.Webhooks(ctx, control.WebhookQuery{Payment: strings.Join(c.Payments, ",")})
	if err != nil {
		return fmt.Errorf("reading the webhooks of payment %s: %w", c.Payments[0], err)
	}
	c.Deliveries = slices.DeleteFunc(list.Items, func(d control.Delivery) bool { return !slices.Contains(c.Webhooks, d.ID) })
	return nil
}

// outline picks the findings to tell.
func outline(verdict control.Verdict) Story {
	type kind struct {
		id       string
		severity control.Severity
	}
	story := Story{Reasons: verdict.Reasons}
	told := map[kind][]int{}
	for _, f := range verdict.Findings {
		k := kind{f.ID, f.Severity}
		if len(told[k]) == maxAlike {
			story.Chapters[told[k][maxAlike-1]].Untold++
			continue
		}
		told[k] = append(told[k], len(story.Chapters))
		story.Chapters = append(story.Chapters, Chapter{Finding: f})
	}
	return story
}
