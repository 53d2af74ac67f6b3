package controlapi

import (
	_ "embed"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// openAPI is written from Routes by `go test ./sandbox/internal/serve/controlapi -update`.
//
//go:embed openapi.json
var openAPI []byte

// Routes returns every control route.
func Routes() []Route {
	const get, post, put, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	return []Route{
		{Method: get, Path: "/health", summary: "Answer once the sandbox is ready", handle: call.health,
			answer: control.Health{}, public: true, global: true},
		{Method: get, Path: "/openapi.json", summary: "Describe this API", handle: call.describe,
			answer: map[string]any{}, global: true},

		{Method: get, Path: "/faults", summary: "List the fault rules", handle: call.listFaults,
			query: paged(), answer: control.List[control.Fault]{}},
		{Method: post, Path: "/faults", summary: "Arm a fault rule", handle: call.addFault,
			body: control.Rule{}, answer: control.Fault{}, created: true},
		{Method: remove, Path: "/faults", summary: "Release and remove every rule", handle: call.clearFaults},
		{Method: remove, Path: "/faults/{id}", summary: "Release and remove a rule", handle: call.removeFault},
		{Method: post, Path: "/faults/{id}/release", summary: "Let what waits on a rule go on", handle: call.releaseFault,
			answer: control.Fault{}},

		{Method: get, Path: "/clock", summary: "Read the clock", handle: call.readClock, answer: control.Clock{}},
		{Method: post, Path: "/clock", summary: "Advance, freeze or thaw the clock", handle: call.changeClock,
			body: control.ClockChange{}, answer: control.Clock{}},

		{Method: get, Path: "/requests", summary: "List the journal", handle: call.listRequests,
			query: paged("api", "key", "status", "state", "q", "wait"), answer: control.List[control.Request]{}},
		{Method: get, Path: "/requests/{id}", summary: "Read one journal entry", handle: call.readRequest,
			answer: control.Request{}},

		{Method: get, Path: "/payments", summary: "List the ledger", handle: call.listPayments,
			query: paged("api", "key", "status"), answer: control.List[control.Payment]{}},
		{Method: get, Path: "/payments/{id}", summary: "Read one payment", handle: call.readPayment,
			answer: control.Payment{}},
		{Method: post, Path: "/payments/{id}/status", summary: "Move a payment", handle: call.movePayment,
			body: control.StatusChange{}, answer: control.Payment{}},

		{Method: get, Path: "/webhooks", summary: "List the webhook deliveries", handle: call.listWebhooks,
			query: paged("api", "payment", "event", "state", "wait", "drain"), answer: control.List[control.Delivery]{}},
		{Method: post, Path: "/webhooks/{id}/resend", summary: "Send a webhook again", handle: call.resendWebhook,
			answer: control.Delivery{}},
		{Method: post, Path: "/errands", summary: "Take over the sending of webhooks, and wait for some to send", handle: call.pullWebhooks,
			query: []string{"to", "wait"}, answer: control.List[control.Errand]{}},
		{Method: post, Path: "/errands/{id}", summary: "Report what the receiver answered", handle: call.reportWebhook,
			body: control.ErrandReport{}},

		{Method: get, Path: "/operations", summary: "List the purchases, each with its attempts and payments", handle: call.listOperations,
			query: paged("since", "baseline", "state", "request"), answer: control.List[control.Operation]{}},
		{Method: post, Path: "/operations", summary: "List the purchases, as the shop's books tie them together", handle: call.listOperations,
			query: paged("since", "baseline", "state", "request"), body: []control.BookRow{}, answer: control.List[control.Operation]{}},
		{Method: get, Path: "/verdict", summary: "Judge the traffic", handle: call.judge,
			query: []string{"after", "strict", "ignore", "baseline"}, answer: control.Verdict{}},
		{Method: post, Path: "/verdict", summary: "Judge the traffic and the shop's books, which may also be a table", handle: call.judge,
			query: []string{"after", "strict", "ignore", "baseline"}, body: []control.BookRow{}, answer: control.Verdict{}},

		{Method: get, Path: "/scenarios", summary: "List the built-in scenarios", handle: call.listScenarios,
			query: paged(), answer: control.List[control.Scenario]{}, global: true},
		{Method: put, Path: "/scenario", summary: "Load a scenario file, or a built-in scenario by name", handle: call.loadScenario,
			body: map[string]any{}, answer: control.Scenario{}},
		{Method: post, Path: "/fixtures", summary: "Load a fixtures file", handle: call.loadFixtures, body: map[string]any{}},
		{Method: post, Path: "/reset", summary: "Go back to the start-up state", handle: call.reset},

		{Method: get, Path: "/namespaces", summary: "List the namespaces", handle: call.listNamespaces,
			query: paged(), answer: control.List[control.Namespace]{}, global: true},
		{Method: post, Path: "/namespaces", summary: "Make a namespace", handle: call.createNamespace,
			body: newNamespace{}, answer: control.Namespace{}, created: true, global: true},
		{Method: get, Path: "/namespaces/{name}", summary: "Read one namespace", handle: call.readNamespace,
			answer: control.Namespace{}, global: true},
		{Method: remove, Path: "/namespaces/{name}", summary: "Delete a namespace", handle: call.deleteNamespace, global: true},
	}
}

func (c call) health() (any, error) { return control.Health{Status: "ok", Version: c.Version}, nil }

func (c call) describe() (any, error) { return jsontext.Value(openAPI), nil }
