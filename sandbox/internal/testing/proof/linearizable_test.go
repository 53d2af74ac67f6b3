package proof

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const (
	histories     = 25
	clients       = 4
	stepsOfClient = 8
)

type subject struct {
	api    string
	model  porcupine.Model
	phases func(step) []phase
}

var subjects = []subject{
	{"bob", model(bobKey.next, byKey), bobPhases},
	{"c2c", model(c2cState.next, nil), c2cPhases},
}

var chaos = []string{
	"{at: on-arrival, do: tcp-reset, probability: 0.05, times: always}",
	"{at: in-flight, do: provider-error, status: 500, probability: 0.15, times: always}",
	"{at: in-flight, do: close, probability: 0.1, times: always}",
	"{at: in-flight, do: delay, for: 2ms, probability: 0.7, times: always}",
	"{at: after-commit, do: provider-error, status: 503, probability: 0.15, times: always}",
	"{at: after-commit, do: truncate, probability: 0.1, times: always}",
}

func TestConcurrentHistoriesAreLinearizable(t *testing.T) {
	for _, s := range subjects {
		t.Run(s.api, func(t *testing.T) {
			t.Parallel()
			for seed := range int64(histories) {
				if history := s.record(t, seed, nil); !porcupine.CheckOperations(s.model, history) {
					for _, operation := range history {
						t.Logf("%d..%d %+v", operation.Call, operation.Return, operation.Input)
					}
					t.Fatalf("no order of the history with seed %d fits the model", seed)
				}
			}
		})
	}
}

func TestTheModelsCatchAPlantedRace(t *testing.T) {
	for _, s := range subjects {
		t.Run(s.api, func(t *testing.T) {
			t.Parallel()
			// Most histories hold the race; the bound only keeps a blind model from looping.
			for seed := range int64(20 * histories) {
				if !porcupine.CheckOperations(s.model, s.record(t, seed, racyAPIs())) {
					return
				}
			}
			t.Fatal("a provider that overlooks requests in flight passed")
		})
	}
}

// record lets clients race on a new sandbox, and returns what they saw.
func (s subject) record(t *testing.T, seed int64, served provider.APIs) (history []porcupine.Operation) {
	sb := harness.Start(t, func(config *server.Config) { config.Seed, config.APIs = &seed, served })
	defer sb.Close()
	sb.Freeze()
	for _, rule := range chaos {
		sb.Arm(rule)
	}
	var (
		ticks atomic.Int64
		mu    sync.Mutex
		group sync.WaitGroup
	)
	note := func(called int64, seen step, phases ...phase) {
		returned := ticks.Add(1)
		mu.Lock()
		defer mu.Unlock()
		for _, seen.phase = range phases {
			history = append(history, porcupine.Operation{Input: seen, Call: called, Return: returned})
		}
	}
	for client := range clients {
		random := rand.New(rand.NewPCG(uint64(seed), uint64(client)))
		group.Go(func() {
			for i := range stepsOfClient {
				called := ticks.Add(1)
				if random.IntN(6) > 0 {
					seen := s.attempt(t, sb, random, 1+client*stepsOfClient+i)
					note(called, seen, s.phases(seen)...)
				} else if _, err := sb.Control.Advance(t.Context(), 30*time.Minute); err != nil {
					t.Error(err)
				} else {
					note(called, step{minutes: 30}, jump)
				}
			}
		})
	}
	group.Wait()

	made := map[string]int{}
	for _, payment := range sb.Payments() {
		made[payment.Key]++
	}
	for key := range keys {
		note(ticks.Add(1), step{key: key, ledger: made[fmt.Sprint(key)]}, audit)
	}
	return history
}

// attempt mostly sends a key with its own first body, and sometimes with any.
func (s subject) attempt(t *testing.T, sb *harness.Sandbox, random *rand.Rand, number int) step {
	seen := step{request: number, key: random.IntN(keys), payment: unseen}
	if seen.body = 2 * seen.key; random.IntN(4) == 0 {
		seen.body = random.IntN(bodies)
	}
	reply := sb.Send(t.Context(), create(s.api, fmt.Sprint(seen.key), seen.body%references, seen.body))
	if reply.Err == nil {
		seen.status, seen.payment = reply.Status, cmp.Or(paymentIn(reply), unseen)
		seen.replayed = reply.Header.Get("X-Idempotent-Replayed") == "true"
	}
	return seen
}

// racyAPIs plants the classic bug: a request does not notice another that is in flight with its key.
// Such a request goes to a second copy of the provider, which shares only the ledger.
func racyAPIs() (planted provider.APIs) {
	for _, sound := range apis.All() {
		api := *sound
		api.Open = func(env provider.Env) provider.Service {
			first := sound.Open(env)
			env.Rand = rand.New(rand.NewPCG(1, 1))
			return racy{first, sound.Open(env)}
		}
		planted = append(planted, &api)
	}
	return planted
}

type racy struct {
	provider.Service
	second provider.Service
}

func (r racy) Load(fixtures provider.Fixtures) (func(), int, error) {
	applySecond, _, _ := r.second.Load(fixtures)
	apply, payments, err := r.Service.Load(fixtures)
	return func() { apply(); applySecond() }, payments, err
}

func (r racy) Handle(request *provider.Request) provider.Step {
	step := r.Service.Handle(request)
	if step.Wait != nil || step.Response.Outcome == provider.KeyBusy {
		return r.second.Handle(request)
	}
	return step
}
