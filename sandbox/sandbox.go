// Package sandbox runs paysandbox inside a Go test or program, and judges the code that calls it.
//
//	sb := sandbox.Start(t)
//	sb.AddFault(t, control.Rule{At: control.AfterCommit, Do: control.TCPReset})
//	checkout(sb.URL, sb.BobAPIKey)
//	sb.AssertPass(t)
//
// A [Sandbox] works through the control API alone, so it behaves the same whether it came from
// [Start], [New], [Connect] or package container.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
)

// patience keeps a sandbox that has stopped answering from holding up a test.
const patience = time.Minute

// Sandbox is one namespace of a running sandbox. Its methods are safe for concurrent use.
type Sandbox struct {
	// URL is the origin of both APIs, such as http://127.0.0.1:49152.
	URL string
	// BobAPIKey and BobWebhookSecret belong to Bob's demo project.
	BobAPIKey, BobWebhookSecret string
	// C2CAPIKey takes any signature. Key("mk_live_signed") verifies them, with C2CSigningSecret.
	C2CAPIKey, C2CSigningSecret string
	// Env holds the above under the names that `paysandbox run` uses, such as BOB_API_KEY.
	Env map[string]string
	// Control calls the control API, in this namespace.
	Control *control.Client

	keySuffix string
}

// Connect returns the default namespace of a sandbox that already runs at an origin such as
// http://paysandbox:8402.
func Connect(ctx context.Context, url string, options ...control.Option) (*Sandbox, error) {
	client := control.NewClient(url, options...)
	view, err := client.Namespace(ctx, namespace.Default)
	if err != nil {
		return nil, fmt.Errorf("paysandbox: %w", err)
	}
	return describe(view, client), nil
}

func describe(view control.Namespace, client *control.Client) *Sandbox {
	env := view.Env
	return &Sandbox{
		URL: env["PAYSANDBOX_URL"], Env: env, Control: client.In(view.Name), keySuffix: view.KeySuffix,
		BobAPIKey: env["BOB_API_KEY"], BobWebhookSecret: env["BOB_WEBHOOK_SECRET"],
		C2CAPIKey: env["C2C_API_KEY"], C2CSigningSecret: env["C2C_SIGNING_SECRET"],
	}
}

// Key takes an API key of the start-up fixtures, such as "sk_live_sandbox", and returns the form of
// it that leads to this namespace.
func (s *Sandbox) Key(fixture string) string { return fixture + s.keySuffix }

// Namespace returns a new namespace of the same server, which is deleted when the test ends. It has
// the start-up fixtures under keys of its own, and shares no payments, faults, clock or journal.
func (s *Sandbox) Namespace(t testing.TB) *Sandbox {
	t.Helper()
	ctx, cancel := callContext()
	defer cancel()
	view, err := s.createNamespace(ctx, namespaceName(t.Name()))
	must(t, err)
	t.Cleanup(func() {
		ctx, cancel := callContext()
		defer cancel()
		if err := s.Control.DeleteNamespace(ctx, view.Name); err != nil {
			t.Logf("paysandbox: deleting the namespace %s: %v", view.Name, err)
		}
	})
	return describe(view, s.Control)
}

func (s *Sandbox) createNamespace(ctx context.Context, name string) (control.Namespace, error) {
	for count, candidate := 2, name; ; count++ {
		view, err := s.Control.CreateNamespace(ctx, candidate)
		if problem, ok := errors.AsType[*control.Problem](err); !ok || problem.Status != http.StatusConflict {
			return view, err
		}
		candidate = fmt.Sprintf("%s-%d", name, count)
	}
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// namespaceName names a namespace after its test. Ids follow from the seed and the name, so a random
// name would make a seeded test unrepeatable.
func namespaceName(test string) string {
	const kept = 100 // of the end, where subtests differ
	name := notInName.ReplaceAllString(strings.ReplaceAll(test, "/", "."), "_")
	return "go." + name[max(0, len(name)-kept):]
}

// AddFault arms a rule, or ends the test with the reason why it cannot.
func (s *Sandbox) AddFault(t testing.TB, rule control.Rule) control.Fault {
	t.Helper()
	ctx, cancel := callContext()
	defer cancel()
	fault, err := s.Control.AddFault(ctx, rule)
	must(t, err)
	return fault
}

// callContext is not the test's own, which has already ended when clean-up functions run.
func callContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), patience)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("paysandbox: %v", err)
	}
}
