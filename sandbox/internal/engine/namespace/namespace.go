// Package namespace builds and closes isolated sets of sandbox state, and finds the one that a
// credential belongs to. It decides nothing about a request.
package namespace

import (
	"cmp"
	"context"
	"hash/fnv"
	"math/rand/v2"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/lifecycle"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/pipeline"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Default is the name of the namespace that always exists.
const Default = "default"

// randomSeeds keeps a drawn seed short enough to type, and too large to be drawn twice.
const randomSeeds = 1_000_000_000_000

// RandomSeed draws a seed.
func RandomSeed() int64 { return rand.Int64N(randomSeeds) }

// Namespace owns all the state that one test sees. A reset builds a new one, and requests still
// under way finish against the old.
type Namespace struct {
	*pipeline.Pipeline
	Name string
	Seed int64
	// Relay is all that a reset hands on.
	Relay *webhook.Relay

	config   *Config
	suffix   string
	services map[*provider.API]provider.Service
	life     context.Context
	end      context.CancelFunc

	loading  sync.Mutex // one load at a time; also covers scenario
	scenario *scenario.Scenario
}

func open(config *Config, name, suffix string, relay *webhook.Relay) (*Namespace, error) {
	n := &Namespace{
		Name: name, Seed: RandomSeed(), Relay: relay, config: config, suffix: suffix,
		services: map[*provider.API]provider.Service{}, scenario: &scenario.Scenario{},
	}
	if config.Seed != nil {
		n.Seed = *config.Seed
	}
	n.life, n.end = context.WithCancel(context.Background())
	limits := config.Limits
	n.Pipeline = &pipeline.Pipeline{
		Clock: clock.New(), Ledger: ledger.New(limits.Payments), Faults: fault.NewSet(limits.Rules, n.Seed),
		Journal: journal.New(limits.JournalEntries, limits.JournalMiB<<20),
		MaxHang: cmp.Or(config.MaxHang, DefaultMaxHang), MaxHeld: limits.Held, RestartClient: config.RestartClient,
	}
	n.Webhooks = webhook.NewSender(webhook.Config{
		Clock: n.Clock, Ledger: n.Ledger, Journal: n.Journal, Faults: n.Faults, Limit: limits.Webhooks, Post: relay.Post,
		RestartClient: config.RestartClient,
	})
	if config.Observe != nil {
		n.Observe = func(entry journal.Entry) { config.Observe(name, entry) }
	}
	for _, api := range config.APIs {
		cycles := &lifecycle.Engine{API: api, Clock: n.Clock, Faults: n.Faults, Webhooks: n.Webhooks}
		n.services[api] = api.Open(provider.Env{
			Clock: n.Clock, Ledger: n.Ledger, Rand: n.stream(api.Name), Suffix: suffix,
			WebhookURL: config.WebhookURL, ForwardURL: relay.Target,
			Notify: func(hook provider.Webhook) { n.Webhooks.Notify(api, hook) },
			Steer:  cycles.Steer, NoteChange: n.Faults.NoteChange,
		})
	}
	if err := n.loadStartUpState(); err != nil {
		n.close()
		return nil, err
	}
	return n, nil
}

// stream returns a random stream that nothing else draws from, so one API's traffic never changes
// another's ids.
func (n *Namespace) stream(purpose string) *rand.Rand {
	label := fnv.New64a()
	label.Write([]byte(n.Name + "/" + purpose))
	return rand.New(rand.NewPCG(uint64(n.Seed), label.Sum64()))
}

// close ends every wait. Requests that were under way finish against state that no one sees any more.
func (n *Namespace) close() {
	n.end()
	n.Webhooks.Close()
	n.Faults.Close()
	n.Clock.Close()
}

// Service returns an API's state.
func (n *Namespace) Service(api *provider.API) provider.Service { return n.services[api] }

// Bind returns a context that also ends when the namespace is reset, deleted or shut down.
func (n *Namespace) Bind(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	stop := context.AfterFunc(n.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// View describes the namespace to a client that reaches the sandbox at the given origin.
func (n *Namespace) View(origin string) control.Namespace {
	env := map[string]string{"PAYSANDBOX_URL": origin}
	if n.Name != Default {
		env["PAYSANDBOX_NAMESPACE"] = n.Name
	}
	for api, service := range n.services {
		env[api.URLVariable()] = origin
		for name, value := range service.Variables() {
			env[name] = value
		}
	}
	return control.Namespace{Name: n.Name, Env: env, KeySuffix: n.suffix}
}

// Scenario returns the loaded scenario, and the rules that are armed beside it.
func (n *Namespace) Scenario() (*scenario.Scenario, []control.Fault) {
	n.loading.Lock()
	defer n.loading.Unlock()
	return n.scenario, n.Faults.List()
}
