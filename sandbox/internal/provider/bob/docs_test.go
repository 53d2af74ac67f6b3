package bob_test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/ruledocs"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob"
)

const manual = "../../../../docs/bob.md"

func TestEveryRuleHasATest(t *testing.T) { ruledocs.Check(t, manual) }

func TestEveryRouteIsDocumented(t *testing.T) {
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	for _, route := range bob.API().Routes {
		isButton := route.Method == http.MethodPost && strings.HasSuffix(route.Path, "{id}")
		if row := "| `" + route.Method + " " + route.Path + "` |"; !isButton && route.Method != http.MethodOptions && !strings.Contains(string(page), row) {
			t.Errorf("%s has no row %s", manual, row)
		}
	}
}

func TestTheDocumentedFetchWrapper(t *testing.T) {
	node, c := need.Tool(t, "node"), newClient(t)
	// The stand-in under the wrapper lets nothing but the sandbox be called, even if the wrapper is broken.
	const guard = `const nodeFetch = fetch;
		globalThis.fetch = request => request.url.startsWith(process.env.BOB_BASE_URL) ? nodeFetch(request) : Promise.reject(request.url);`
	const create = `fetch("https://api.payments.bob.company/api/v1/transactions", {method: "POST", body: process.env.ORDER,
		headers: {Authorization: "Bearer sk_test_sandbox", "Content-Type": "application/json", "Idempotency-Key": "k"}});`
	command := exec.CommandContext(t.Context(), node, "-e", guard+codeblocks.In(t, manual, "js")[0]+create)
	command.Env = testkit.Environ("BOB_BASE_URL="+c.URL, "ORDER="+pixOrder)
	testkit.MustRun(t, command)
	c.create("k").is(201).header("X-Idempotent-Replayed", "true")
}
