package sandbox_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

func ExampleStart() {
	sb := sandbox.Start(t, sandbox.WithScenario("reset-after-commit"))
	if err := checkout(sb.URL, sb.BobAPIKey); err != nil {
		t.Error(err)
	}
	sb.AssertPass(t)
}

func ExampleSandbox_AddFault() {
	sb := sandbox.Start(t)
	sb.AddFault(t, control.Rule{At: control.AfterCommit, Do: control.GatewayError, Status: 504, Times: 2})
	if err := checkout(sb.URL, sb.BobAPIKey); err != nil {
		t.Error(err)
	}
	sb.AssertPass(t)
}

func ExampleSandbox_AssertPass() {
	sb := sandbox.Start(t)
	if err := checkout(sb.URL, sb.BobAPIKey); err != nil {
		t.Error(err)
	}
	sb.AssertPass(t, sandbox.Strict(), sandbox.Ignore("gave-up"))
}

func ExampleBooks() {
	sb := sandbox.Start(t)
	if err := charge(sb.URL, sb.BobAPIKey, "order-1041"); err != nil {
		t.Error(err)
	}
	sb.AssertPass(t, sandbox.Books(func(*sandbox.Sandbox) ([]byte, error) {
		// Yours come from your database.
		return json.Marshal([]map[string]any{{"order": 1041, "status": "pending", "key": "order-1041"}})
	}))
}

func ExampleSandbox_RunScenarios() {
	// The short hang stands in for a time-out, and keeps the test quick.
	sandbox.Start(t, sandbox.WithMaxHang(50*time.Millisecond)).RunScenarios(t, func(t *testing.T, sb *sandbox.Sandbox) error {
		return checkout(sb.URL, sb.BobAPIKey)
	})
}

func ExampleSandbox_Namespace() {
	shared := sandbox.Start(t)
	for _, action := range []control.Action{control.TCPReset, control.Truncate} {
		t.Run(string(action), func(t *testing.T) {
			t.Parallel()
			sb := shared.Namespace(t)
			sb.AddFault(t, control.Rule{At: control.AfterCommit, Do: action})
			if err := checkout(sb.URL, sb.BobAPIKey); err != nil {
				t.Error(err)
			}
			sb.AssertPass(t)
		})
	}
}

func ExampleScenarios() {
	sandbox.Start(t).RunScenarios(t, func(t *testing.T, sb *sandbox.Sandbox) error {
		return checkout(sb.URL, sb.BobAPIKey)
	}, sandbox.Scenarios("partial-success", "double-failure"), sandbox.Strict())
}

func ExampleSandbox_Key() {
	sb := sandbox.Start(t).Namespace(t)
	if err := checkout(sb.URL, sb.Key("sk_test_other")); err != nil {
		t.Error(err)
	}
	sb.AssertPass(t)
}

func ExampleNew() {
	server, err := sandbox.New()
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	fmt.Println(checkout(server.URL, server.BobAPIKey))
	verdict, err := server.Control.Verdict(context.Background(), control.VerdictQuery{})
	fmt.Println(verdict.Result, err)
	// Output:
	// <nil>
	// pass <nil>
}

func ExampleConnect() {
	// This stands for a sandbox that was started elsewhere, by Compose or from a shell.
	elsewhere, err := sandbox.New()
	if err != nil {
		log.Fatal(err)
	}
	defer elsewhere.Close()

	sb, err := sandbox.Connect(context.Background(), elsewhere.URL)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sb.BobAPIKey, sb.C2CAPIKey)
	// Output: sk_test_sandbox mk_live_sandbox
}

// checkout stands for your code.
func checkout(baseURL, apiKey string) error { return charge(baseURL, apiKey, rand.Text()) }

// charge sends the same key and body up to three times.
func charge(baseURL, apiKey, key string) (err error) {
	body := fixtures.New(1).BobTransaction().JSON()
	for range 3 {
		request, _ := http.NewRequest(http.MethodPost, baseURL+"/api/v1/transactions", bytes.NewReader(body))
		request.Header = http.Header{"Authorization": {"Bearer " + apiKey}, "Content-Type": {"application/json"}, "Idempotency-Key": {key}}
		if err = attempt(request); err == nil {
			break
		}
	}
	return err
}

func attempt(request *http.Request) error {
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return err
}

// t stands for your test's. The go command only compiles the examples that need it, so they are run here.
var t *testing.T

func TestExamples(parent *testing.T) {
	for name, example := range map[string]func(){
		"Start": ExampleStart, "AddFault": ExampleSandbox_AddFault, "AssertPass": ExampleSandbox_AssertPass,
		"RunScenarios": ExampleSandbox_RunScenarios, "Namespace": ExampleSandbox_Namespace,
		"Scenarios": ExampleScenarios, "Key": ExampleSandbox_Key, "Books": ExampleBooks,
	} {
		parent.Run(name, func(own *testing.T) {
			t = own
			example()
		})
	}
}
