package namespace

import (
	"cmp"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// DefaultMaxHang ends a hang that has no `for`.
const DefaultMaxHang = time.Minute

// Config is the start-up state of a sandbox's namespaces, which a reset goes back to.
type Config struct {
	APIs provider.APIs
	// Fixtures are loaded into every namespace in order, the default accounts first.
	Fixtures []accounts.File
	// Scenario, if set, is loaded into the default namespace.
	Scenario *scenario.Scenario
	// Seed, if nil, is the scenario's. Without either, each start and each reset draws a new one.
	Seed       *int64
	WebhookURL string
	// AllowWebhookHosts names hosts that get webhooks even at a public or link-local address.
	AllowWebhookHosts []string
	// MaxHang, if zero, is DefaultMaxHang.
	MaxHang time.Duration
	Limits  Limits

	// RestartClient returns once the program under test is dead. Without it, a rule that asks for a
	// restart is refused.
	RestartClient func()
	// Observe, if set, sees each request as it ends.
	Observe func(namespace string, entry journal.Entry)
}

// Limits bounds a sandbox's memory. All but Namespaces apply to each namespace. Zero means the default.
type Limits struct {
	Namespaces, Rules, Payments, JournalEntries, JournalMiB, Held, Webhooks int
}

// OrDefaults fills in the limits that are zero.
func (l Limits) OrDefaults() Limits {
	return Limits{
		Namespaces:     cmp.Or(l.Namespaces, 10_000),
		Rules:          cmp.Or(l.Rules, 1_000),
		Payments:       cmp.Or(l.Payments, 2_000_000),
		JournalEntries: cmp.Or(l.JournalEntries, 200_000),
		JournalMiB:     cmp.Or(l.JournalMiB, 256),
		Held:           cmp.Or(l.Held, 20_000),
		Webhooks:       cmp.Or(l.Webhooks, 250_000),
	}
}
