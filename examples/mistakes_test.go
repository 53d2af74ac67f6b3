package examples

import (
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/paysandbox/paysandbox/internal/testing/need"
)

func TestPlantedBugs(t *testing.T) {
	t.Parallel()
	tests := []struct{ bug, api, scenario, prices, findings string }{
		{"new-key", "bob", "timeout-after-commit", "", "duplicate-payment key-changed orphaned-payment"},
		{"new-key", "c2c", "timeout-after-commit", "", "key-changed orphaned-payment"},
		{"no-key", "bob", "timeout-after-commit", "", "duplicate-payment key-changed orphaned-payment missing-key"},
		{"broad-key", "bob", "happy-path", "19.99 5.00", "key-reused"},
		{"broad-key", "c2c", "happy-path", "19.99 19.99", "key-reused"},
		// Bob has no order reference, so an equal second order looks like a retry. Only expect shows it.
		{"broad-key", "bob", "mistakes/two-orders.yaml", "19.99 19.99", "expectation"},
		{"object-key", "bob", "happy-path", "19.99 5.00", "key-reused missing-key"},
		{"object-key", "c2c", "happy-path", "19.99 5.00", "key-reused missing-key"},
		{"time-in-body", "bob", "reset-after-commit", "", "body-changed orphaned-payment"},
		{"time-in-body", "c2c", "reset-after-commit", "", "body-changed orphaned-payment"},
		{"spent-reader", "bob", "error-before-commit", "", "body-changed missing-payment"},
		{"spent-reader", "c2c", "error-before-commit", "", "body-changed missing-payment"},
		{"409-is-final", "bob", "still-in-flight", "", "orphaned-payment gave-up"},
		{"read-recharge", "bob", "read-fails", "", "duplicate-payment"},
		{"key-in-memory", "bob", "crash-after-commit", "", "duplicate-payment key-changed orphaned-payment"},
		{"key-in-memory", "c2c", "crash-after-commit", "", "key-changed orphaned-payment"},
		{"float-cents", "bob", "mistakes/one-order.yaml", "", "expectation"},
		{"float-cents", "c2c", "mistakes/one-order.yaml", "", "expectation"},
	}
	for _, tt := range tests {
		t.Run(tt.bug+"/"+tt.api, func(t *testing.T) {
			t.Parallel()
			with := func(bug string) report {
				flags := []string{"--scenario", tt.scenario}
				if tt.scenario == "timeout-after-commit" {
					flags = append(flags, "--max-hang", "100ms")
				}
				return run(t, flags, slices.Concat([]string{built("mistakes"), "-api", tt.api, "-bug", bug}, strings.Fields(tt.prices))...)
			}
			with(tt.bug).expect(t, 1, strings.Fields(tt.findings)...)
			with("").expect(t, 0)
		})
	}
}

func TestVerifyCatchesWhatTrafficCannot(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ bug, api string }{{"broad-key", "bob"}, {"float-cents", "bob"}, {"float-cents", "c2c"}} {
		t.Run(tt.bug+"/"+tt.api, func(t *testing.T) {
			t.Parallel()
			with := func(bug string, flags ...string) report {
				return run(t, append(flags, "--scenario", "happy-path"), built("mistakes"), "-api", tt.api, "-bug", bug, "19.99", "19.99")
			}
			verify := "--verify=" + shellquote.Join(built("mistakes"), "-audit")
			with(tt.bug).expect(t, 0)
			with(tt.bug, verify).expect(t, 1, "expectation")
			with("", verify).expect(t, 0)
		})
	}
}

// C2C refuses an order with no key, so that bug ends the run before any fault.
func TestNoKeyOnC2CFailsWithoutFaults(t *testing.T) {
	t.Parallel()
	r := run(t, nil, built("mistakes"), "-api", "c2c", "-bug", "no-key")
	if r.exit != 2 || !strings.Contains(r.output, "Idempotency-Key") {
		t.Errorf("got exit %d, want 2 and the name of the header\n%s", r.exit, r.output)
	}
}

// A client that exits non-zero on a refusal must hear of its bug, and not of how to find the sandbox.
func TestABugThatFailsTheBaselineIsNamed(t *testing.T) {
	t.Parallel()
	r := run(t, nil, need.Tool(t, "sh"), "-c", `"$0" -bug broad-key 19.99 5.00; exit 1`, built("mistakes"))
	if r.exit != 2 || !strings.Contains(r.output, "key-reused") || strings.Contains(r.output, "BOB_BASE_URL") {
		t.Errorf("got exit %d, want 2, key-reused and no advice on wiring\n%s", r.exit, r.output)
	}
}
