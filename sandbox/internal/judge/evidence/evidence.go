// Package evidence takes from a namespace all that the judge may look at.
package evidence

import (
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
)

// Evidence is what a sandbox recorded. Only the ledger can change after it is collected.
type Evidence struct {
	Journal  journal.Snapshot
	Webhooks webhook.Snapshot
	Ledger   *ledger.Ledger
	// Faults holds the armed rules.
	Faults []control.Fault
	// Expect and Ignore are those of the loaded scenario.
	Expect scenario.Expect
	Ignore []string
}

// Collect returns a namespace's evidence.
func Collect(in *namespace.Namespace) Evidence {
	loaded, faults := in.Scenario()
	return Evidence{
		Journal: in.Journal.Snapshot(), Webhooks: in.Webhooks.Snapshot(), Ledger: in.Ledger,
		Faults: faults, Expect: loaded.Expect, Ignore: loaded.Ignore,
	}
}
