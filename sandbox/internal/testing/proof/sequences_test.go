package proof

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// move is one thing that a tester does: a create, unless Rule, Jump or Reset is set.
type move struct {
	API       string
	Key, Body int
	Rule      string
	Jump      time.Duration
	Reset     bool
}

var rules = []string{
	"at: on-arrival, do: close", "at: on-arrival, do: duplicate", "at: on-arrival, do: gateway-error, status: 429",
	"at: on-arrival, do: tcp-reset, commitAfter: retry", "at: on-arrival, do: delay, for: 1ms",
	"at: in-flight, do: provider-error", "at: in-flight, do: bob.unpersisted", "at: in-flight, do: hang, for: 1ms",
	"at: in-flight, do: close, commitAfter: retry", "at: in-flight, do: gateway-error, commitAfter: retry",
	"at: after-commit, do: provider-error", "at: after-commit, do: truncate", "at: after-commit, do: drip, for: 1ms",
	"at: after-commit, do: tcp-reset, then: {advanceClock: 61m}", "at: after-commit, do: close, then: {setStatus: Failed}",
}

var moves = rapid.Custom(func(t *rapid.T) move {
	switch kind := rapid.IntRange(0, 19).Draw(t, "kind"); {
	case kind < 12:
		key := rapid.IntRange(0, keys-1).Draw(t, "key")
		return move{
			API: rapid.SampledFrom([]string{"bob", "c2c"}).Draw(t, "api"), Key: key,
			Body: (2*key + rapid.SampledFrom([]int{0, 0, 0, 0, 1, 2}).Draw(t, "body")) % bodies,
		}
	case kind < 17:
		schedule := rapid.SampledFrom([]string{"times: 1", "times: 2, sameKey: true", "skip: 1", "times: 3, probability: 0.5"})
		return move{Rule: fmt.Sprintf("{%s, %s}", rapid.SampledFrom(rules).Draw(t, "rule"), schedule.Draw(t, "schedule"))}
	case kind < 19:
		return move{Jump: rapid.SampledFrom([]time.Duration{5 * time.Second, 30 * time.Minute, time.Hour, 24 * time.Hour}).Draw(t, "jump")}
	default:
		return move{Reset: true}
	}
})

func TestRandomSequencesKeepTheInvariants(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(check *rapid.T) {
		seed, script := rapid.Int64().Draw(check, "seed"), rapid.SliceOfN(moves, 10, 40).Draw(check, "moves")
		if first, second := play(t, check, seed, script), play(t, check, seed, script); !slices.Equal(first, second) {
			check.Fatalf("one seed gave two stories:\n%q\n%q", first, second)
		}
	})
}

// play makes the moves on a new sandbox, checks the invariants, and returns what the client saw.
func play(t *testing.T, check *rapid.T, seed int64, script []move) (story []string) {
	sb := harness.Start(t, func(config *server.Config) { config.Seed = &seed })
	defer sb.Close()
	sb.Freeze()
	for _, m := range script {
		switch {
		case m.Rule != "":
			sb.Arm(m.Rule)
		case m.Jump != 0:
			sb.Advance(m.Jump)
		case m.Reset:
			oneLiveKeyMadeOnePayment(check, sb)
			sb.Check(sb.Control.Reset(t.Context()))
			sb.Freeze()
		default:
			reply := sb.Send(t.Context(), create(m.API, fmt.Sprint(m.Key), m.Body%references, m.Body))
			story = append(story, fmt.Sprint(reply.Status, reply.Err != nil, paymentIn(reply)))
			if reply.Err != nil || reply.Status != http.StatusOK && reply.Status != http.StatusCreated {
				continue
			}
			if payment, err := sb.Control.Payment(t.Context(), paymentIn(reply)); err != nil || payment.Key != fmt.Sprint(m.Key) {
				check.Fatalf("%+v was answered %s, but the ledger has %+v (%v)", m, reply.Body, payment, err)
			}
		}
	}
	sb.Check(sb.Control.ClearFaults(t.Context()))
	sb.AwaitHeld(0)
	noClaimIsLeft(check, sb)
	oneLiveKeyMadeOnePayment(check, sb)
	return story
}

// noClaimIsLeft sends each key a new order. A claim would give Bob's 409, or C2C's endless wait.
func noClaimIsLeft(check *rapid.T, sb *harness.Sandbox) {
	for key := range keys {
		for _, api := range []string{"bob", "c2c"} {
			reply := sb.Send(check.Context(), create(api, fmt.Sprint(key), bodies+key, 0))
			if reply.Err != nil || reply.Status == http.StatusConflict {
				check.Fatalf("%s still holds the claim on key %d: %d, %v", api, key, reply.Status, reply.Err)
			}
		}
	}
}

func oneLiveKeyMadeOnePayment(check *rapid.T, sb *harness.Sandbox) {
	freed := map[string]bool{} // BOB-IDEM-14
	for _, request := range sb.Requests() {
		for _, hit := range request.Faults {
			if hit.At == control.AfterCommit && hit.Do == control.ProviderError {
				freed[request.Payment] = true
			}
		}
	}
	latest := map[string]control.Payment{}
	for _, payment := range sb.Payments() {
		before, again := latest[payment.API+payment.Key]
		if again && (payment.API == "c2c" || !freed[before.ID] && payment.CreatedAt.Sub(before.CreatedAt) < time.Hour) {
			check.Fatalf("one live key made two payments:\n%+v\n%+v", before, payment)
		}
		latest[payment.API+payment.Key] = payment
	}
}
