package fault

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

func arm(t *testing.T, seed int64, settings ...string) *Set {
	t.Helper()
	set := NewSet(10, seed)
	for _, setting := range settings {
		rule, err := parse("{at: on-arrival, do: close, " + setting + "}")
		if err == nil {
			_, err = set.Add(rule)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return set
}

// story sends requests written as "api:key" (a create) or "api/id" (a read), and returns for each the
// number of the rule that fired, or a dot.
func story(set *Set, requests string) (fired string) {
	for request := range strings.FieldsSeq(requests) {
		api, key, _ := strings.Cut(request, ":")
		subject := Subject{API: api, Kind: provider.Create, Method: "POST", Path: "/api/v1/transactions/", Key: key}
		if api, id, isRead := strings.Cut(request, "/"); isRead {
			subject = Subject{API: api, Kind: provider.Read, Method: "GET", Path: "/api/v1/transactions/" + id}
		}
		if firing := set.Fire(control.OnArrival, subject); firing != nil {
			fired += strings.TrimPrefix(firing.Hit().Fault, "fault_")
		} else {
			fired += "."
		}
	}
	return fired
}

func TestWhichRuleFires(t *testing.T) {
	for name, c := range map[string]struct {
		rules          []string
		requests, want string
	}{
		"once on each API":         {[]string{""}, "bob/x bob:a bob:b c2c:a c2c:b", ".1.1."},
		"skip counts per API":      {[]string{"skip: 1, times: 2"}, "bob:a c2c:a bob:b bob:c bob:d c2c:b", "..11.1"},
		"always":                   {[]string{"times: always, match: {api: c2c}"}, "c2c:a bob:a c2c:a c2c:b", "1.11"},
		"an earlier rule hides it": {[]string{"", "skip: 1"}, "bob:a bob:a bob:a bob:a", "1.2."},
		"same key":                 {[]string{"times: 3, sameKey: true"}, "bob:a bob:b c2c:b bob:a c2c:a bob:a bob:a", "1.11.1."},
		"key glob":                 {[]string{"times: always, match: {idempotencyKey: 'INV-*'}"}, "bob:INV-1/2 bob:INV-7 bob:inv-7 bob:", ".1.."},
		"reads":                    {[]string{"match: {kind: read}"}, "bob:a bob/x", ".1"},
		"method":                   {[]string{"match: {method: get}"}, "bob:a bob/x", ".1"},
		"route":                    {[]string{"times: always, match: {path: '/api/v1/transactions/{id}'}"}, "bob:a bob/x bob/y", ".11"},
		"exact path":               {[]string{"match: {path: /api/v1/transactions/y}", "match: {path: /api/v1/transactions}"}, "bob/x bob/y bob:a", ".12"},
		"never":                    {[]string{"probability: 0"}, "bob:a bob:b", ".."},
	} {
		if got := story(arm(t, 1, c.rules...), c.requests); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestProbabilityFollowsTheSeed(t *testing.T) {
	run := func(seed int64) string {
		return story(arm(t, seed, "times: always, probability: 0.25"), strings.Repeat("bob:a ", 1000))
	}
	if fired := strings.Count(run(7), "1"); fired < 200 || fired > 300 {
		t.Errorf("fired %d times of 1000", fired)
	}
	if first, again := run(7), run(7); first != again || first == run(8) {
		t.Error("want the same faults from one seed, and others from another")
	}
}

func TestAWindowRunsFromTheFirstMatchAndIsOverAtItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := arm(t, 1, "times: always, window: {from: 2s, until: 4s}")
		time.Sleep(time.Hour)
		var got string
		for range 6 {
			got += story(set, "bob:a")
			time.Sleep(time.Second)
		}
		if got != "..11.." {
			t.Errorf("got %s", got)
		}
	})
}

func TestAReleaseBetweenFiringAndWaitingIsNotMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := arm(t, 1, "times: 2")
		create := Subject{API: "bob", Kind: provider.Create}
		before := set.Fire(control.OnArrival, create)
		set.Release("fault_1")
		after := set.Fire(control.OnArrival, create)
		if before.Wait(time.Hour, nil) || !after.Wait(time.Hour, nil) {
			t.Error("want the release to end the earlier firing's wait, and that one only")
		}
	})
}
