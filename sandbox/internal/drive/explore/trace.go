package explore

import (
	"net/http"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// step is one request of a run, as far as aiming a rule at it goes.
type step struct {
	signature
	// number counts, from 1, the run's requests of this API and kind.
	number int
	// skips holds, for each point where a further rule could fire on the request, the skip that aims it there.
	skips map[control.Point]int
	// faults holds the IDs of the rules that fired on it.
	faults []string
}

// signature is what stays the same from one run to the next, where keys and ids do not.
type signature struct {
	// match holds the API and the kind, as a rule would name them.
	match control.Match
	// retry is true for a create that is not its operation's first.
	retry bool
}

// trace returns the steps of the program's own requests, oldest first.
func trace(evidence runner.Evidence) []step {
	type counter struct {
		match control.Match
		point control.Point
	}
	var steps []step
	counts, retries := map[counter]int{}, map[string]bool{}
	for _, op := range evidence.Operations {
		for _, attempt := range op.Attempts[1:] {
			retries[attempt.Request] = true
		}
	}
	for _, request := range evidence.Requests {
		if request.Ignored || request.CopyOf != "" {
			continue
		}
		s := step{skips: map[control.Point]int{}}
		s.match, s.retry = control.Match{API: request.API, Kind: request.Kind}, retries[request.ID]
		if request.Kind == provider.List.String() {
			s.match.Kind = provider.Read.String()
		}
		counts[counter{match: s.match}]++
		s.number = counts[counter{match: s.match}]
		for _, point := range openPoints(request) {
			s.skips[point] = counts[counter{s.match, point}]
			counts[counter{s.match, point}]++
		}
		for _, hit := range request.Faults {
			s.faults = append(s.faults, hit.Fault)
		}
		steps = append(steps, s)
	}
	return steps
}

// openPoints returns the points that a request reached and fired no rule at, which are the ones
// where a rule's skip counts it.
func openPoints(request control.Request) (open []control.Point) {
	for _, stage := range []struct {
		point   control.Point
		reached bool
	}{
		{control.OnArrival, true},
		{control.InFlight, !request.ClaimedAt.IsZero()},
		{control.AfterCommit, request.Answer != nil && request.Answer.Status < http.StatusMultipleChoices},
	} {
		i := slices.IndexFunc(request.Faults, func(hit control.Hit) bool { return hit.At == stage.point })
		switch {
		case i >= 0 && request.Faults[i].Do != control.Duplicate:
			return open // whatever became of the request after that met no rule
		case i < 0 && stage.reached:
			open = append(open, stage.point)
		}
	}
	return open
}

// provoked returns the positions of the steps that a fault added to a run: those after it, less
// those that came after the same request without it. Both runs are given from there on.
func provoked(without, with []step) (positions []int) {
	usual := map[signature]int{}
	for _, s := range without {
		usual[s.signature]++
	}
	// From the end, since what a fault provokes comes before the like requests that follow anyway.
	for i, s := range slices.Backward(with) {
		if usual[s.signature]--; usual[s.signature] < 0 {
			positions = append(positions, i)
		}
	}
	slices.Reverse(positions)
	return positions
}
