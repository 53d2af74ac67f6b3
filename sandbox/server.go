package sandbox

import (
	"fmt"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
)

// Start starts a sandbox on a free loopback port, and closes it when the test ends. A bad option
// ends the test.
func Start(t testing.TB, options ...Option) *Sandbox {
	t.Helper()
	started, err := New(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(started.Close)
	return started.Sandbox
}

// Server is a sandbox that runs in this process. The embedded Sandbox is its default namespace.
type Server struct {
	*Sandbox
	running *server.Server
}

// New is [Start] for use outside a test, or in TestMain. The caller must call Close.
func New(options ...Option) (*Server, error) {
	chosen := settings{server.Config{NoKeepAlive: true}}
	for _, option := range options {
		if err := option(&chosen); err != nil {
			return nil, fmt.Errorf("paysandbox: %w", err)
		}
	}
	running, err := server.Start(chosen.Config)
	if err != nil {
		return nil, fmt.Errorf("paysandbox: %w", err)
	}
	first, _ := running.Namespaces.Get(namespace.Default)
	return &Server{describe(first.View(running.URL), control.NewClient(running.URL)), running}, nil
}

// Close lets waiting requests go, and returns when the server has stopped. It may be called again.
func (s *Server) Close() { s.running.Close() }

// Option sets up [Start] and [New].
type Option func(*settings) error

type settings struct{ server.Config }

// WithSeed makes ids and faults repeatable. Without it, the seed is random.
func WithSeed(seed int64) Option {
	return func(s *settings) error {
		s.Seed = &seed
		return nil
	}
}

// WithFixtures loads a fixtures file into every namespace. It may be repeated.
func WithFixtures(file string) Option {
	return func(s *settings) error {
		loaded, err := accounts.Load(file, apis.All())
		s.Fixtures = append(s.Fixtures, loaded)
		return err
	}
}

// WithScenario loads a built-in scenario or a scenario file into the default namespace.
func WithScenario(nameOrFile string) Option {
	return func(s *settings) (err error) {
		s.Scenario, err = scenario.Load(nameOrFile, apis.All())
		return err
	}
}

// WithWebhookURL sends the webhooks of Bob's demo project to a URL.
func WithWebhookURL(url string) Option {
	return func(s *settings) error {
		if err := webhook.CheckURL(url); err != nil {
			return fmt.Errorf("WithWebhookURL: %w", err)
		}
		s.WebhookURL = url
		return nil
	}
}

// WithMaxHang closes a hung request after this long, instead of a minute.
func WithMaxHang(limit time.Duration) Option {
	return func(s *settings) error {
		if limit <= 0 {
			return fmt.Errorf("WithMaxHang: %v is not above zero", limit)
		}
		s.MaxHang = limit
		return nil
	}
}

// WithListen listens on an address such as "127.0.0.1:8402", instead of a free loopback port.
func WithListen(address string) Option {
	return func(s *settings) error {
		s.Listen = address
		return nil
	}
}

// WithKeepAlive lets clients reuse connections, as a load test needs. It is off by default, because
// net/http resends a request with an Idempotency-Key when a reused connection breaks, and so hides
// the fault from the code under test.
func WithKeepAlive() Option {
	return func(s *settings) error {
		s.NoKeepAlive = false
		return nil
	}
}
