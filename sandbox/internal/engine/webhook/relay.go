package webhook

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// lease is how long a forwarder counts as present after its last pull. It pulls again at once, so
// this only has to cover a busy machine.
const lease = 3 * time.Second

var errNotForwarded = fmt.Errorf("no answer through paysandbox forward within %v", AnswerTime)

// Relay hands attempts to `paysandbox forward` while one is pulling, and posts them itself otherwise.
// It outlives a reset, so that no webhook slips past the forwarder. It is safe for concurrent use.
type Relay struct {
	direct Poster
	offers chan RelayedRequest

	mu      sync.Mutex
	target  string
	pulling int
	until   time.Time
	last    int
	// reports holds where the outcome of each unfinished attempt goes.
	reports map[int]chan report
}

// RelayedRequest is an attempt that a forwarder makes on the sandbox's behalf.
type RelayedRequest struct {
	Number int
	Request
}

type report struct {
	answer Answer
	err    error
}

// NewRelay returns a relay that has no forwarder yet.
func NewRelay(direct Poster) *Relay {
	return &Relay{direct: direct, offers: make(chan RelayedRequest), reports: map[int]chan report{}}
}

// Target returns the URL that a forwarder sends to, or "" if none is present.
func (r *Relay) Target() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pulling == 0 && time.Now().After(r.until) {
		return ""
	}
	return r.target
}

// Post makes one attempt.
func (r *Relay) Post(ctx context.Context, request Request) (Answer, error) {
	if r.Target() == "" {
		return r.direct.Post(ctx, request)
	}
	if request.gate != nil {
		request.gate.pass()
	}
	reported := make(chan report, 1)
	r.mu.Lock()
	r.last++
	relayed := RelayedRequest{r.last, request}
	r.reports[relayed.Number] = reported
	r.mu.Unlock()
	defer r.takeReport(relayed.Number)

	for offers := r.offers; ; offers = nil {
		select {
		case offers <- relayed:
		case outcome := <-reported:
			request.tellStatus(outcome.answer.Status)
			return outcome.answer, outcome.err
		case <-ctx.Done():
			return Answer{}, errNotForwarded
		}
	}
}

func (r *Relay) takeReport(number int) chan report {
	r.mu.Lock()
	defer r.mu.Unlock()
	reported := r.reports[number]
	delete(r.reports, number)
	return reported
}

// Pull waits, until the context ends, for requests for a forwarder that sends to a target.
func (r *Relay) Pull(ctx context.Context, target string) (requests []RelayedRequest) {
	r.mu.Lock()
	r.target = target
	r.pulling++
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.pulling--
		r.until = time.Now().Add(lease)
	}()

	select {
	case first := <-r.offers:
		requests = append(requests, first)
	case <-ctx.Done():
		return nil
	}
	for {
		select {
		case next := <-r.offers:
			requests = append(requests, next)
		default:
			return requests
		}
	}
}

// Leave ends the lease of a forwarder that has hung up.
func (r *Relay) Leave() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.until = time.Time{}
}

// Report ends an attempt with the receiver's answer or, if that has no status, with what went wrong.
// It returns false if the attempt is unknown or over.
func (r *Relay) Report(number int, answer Answer, problem string) bool {
	reported := r.takeReport(number)
	if reported == nil {
		return false
	}
	outcome := report{answer: Answer{answer.Status, clip(answer.Body)}}
	if answer.Status == 0 {
		outcome.err = errors.New(clip(problem))
	}
	reported <- outcome
	return true
}

func clip(body string) string { return body[:min(len(body), maxAnswer)] }
