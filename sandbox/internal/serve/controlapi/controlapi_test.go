package controlapi_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// ask is a control call written as "METHOD /path body", sent as `curl -d` would.
func ask(line string) harness.Call {
	parts := append(strings.SplitN(line, " ", 3), "")
	return harness.Call{Method: parts[0], Path: "/_sandbox" + parts[1], Body: []byte(parts[2])}.
		With("Content-Type", "application/x-www-form-urlencoded")
}

func deposit(key string, seed uint64) harness.Call {
	return harness.C2C(key, fixtures.New(seed).C2CDeposit().JSON())
}

func TestLiveAnswersMatchOpenAPI(t *testing.T) {
	sb := harness.Start(t)
	spec, err := openapi3.NewLoader().LoadFromData(sb.Do(ask("GET /openapi.json"), http.StatusOK).Body)
	sb.Check(err)
	router, err := legacy.NewRouter(spec)
	sb.Check(err)
	sb.Arm("{at: after-commit, do: close, times: always, probability: 1, then: {advanceClock: 1s}}")
	sb.Send(t.Context(), deposit("k", 1))
	sb.Send(t.Context(), harness.Bob("", fixtures.New(1).BobTransaction().JSON()))
	payment := "/payments/" + sb.Payments()[0].ID

	for _, line := range []string{
		"GET /health", "GET /faults", "POST /faults/fault_1/release", "GET /clock", "POST /clock frozen: true",
		"GET /requests", "GET /requests/req_1", "GET /payments", "GET " + payment, "POST " + payment + "/status status: Failed",
		"GET /verdict", "GET /scenarios", "DELETE /faults/fault_1", "POST /faults {at: in-flight, do: close, commitAfter: retry}",
		"PUT /scenario outage", "DELETE /faults", "POST /fixtures version: 1", "POST /namespaces name: a", "GET /namespaces",
		"GET /namespaces/a", "DELETE /namespaces/a", "POST /reset", "GET /payments/nothing",
	} {
		call := ask(line)
		reply := sb.Send(t.Context(), call)
		if (reply.Status >= 300) != strings.HasSuffix(line, "nothing") {
			t.Fatalf("%s: got %d %s", line, reply.Status, reply.Body)
		}
		request := httptest.NewRequest(call.Method, call.Path, nil)
		route, _, err := router.FindRoute(request)
		sb.Check(err)
		err = openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
			Status:                 reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Body)),
		})
		if err != nil {
			t.Errorf("%s: %.500s", line, err)
		}
	}
}

func TestRefusalsNameTheirCauseAndChangeNothing(t *testing.T) {
	sb := harness.Start(t, func(config *server.Config) { config.Limits.Rules, config.Limits.Namespaces = 1, 2 })
	sb.Freeze()
	order := sb.Do(deposit("k", 1), http.StatusOK).Field("data.orderId")
	sb.Do(ask("POST /payments/"+order+`/status {"status":"Completed","stage":"Done"}`), http.StatusOK)
	sb.Do(ask("POST /namespaces name: taken"), http.StatusCreated)
	sb.Arm("{at: in-flight, do: hold}")
	state := func() (all string) {
		for _, path := range []string{"/faults", "/clock", "/payments", "/namespaces", "/requests"} {
			all += string(sb.Do(ask("GET "+path), http.StatusOK).Body)
		}
		return all
	}
	before := state()

	const newKey = "bob: {projects: [{name: new, keys: [{key: sk_test_new}]}]}\n"
	for line, want := range map[string]string{
		"POST /faults at: in-flight\ndo: hnag":                                 `400 line 2: do: "hnag" is unknown; did you mean "hang"?`,
		"POST /faults {at: in-flight, do: hang}":                               "400 .*--max-rules",
		"POST /faults {at: in-flight, do: hang, then: {restartClient: true}}":  "400 .*paysandbox run",
		"DELETE /faults/fault_9":                                               "404 .*fault_9",
		"POST /clock {advance: -1s, frozen: false}":                            "400 line 1: advance:",
		"POST /clock {advance: 2000000h, frozen: false}":                       "400 advance: .*100 years",
		`POST /clock {"advnce":"1s"}`:                                          `400 .*did you mean "advance"`,
		"POST /clock":                                                          "400 the body is empty",
		"POST /payments/" + order + "/status status: Pending":                  "409 .*Completed",
		"POST /payments/" + order + "/status status: Complete":                 `400 status: .*did you mean "Completed"`,
		"POST /payments/" + order + "/status":                                  "400 status: is required",
		"POST /reset?namspace=a":                                               `400 .*did you mean "namespace"`,
		"POST /reset?namespace=nowhere":                                        "404 .*nowhere",
		"GET /requests?limit=-1":                                               "400 limit:",
		"GET /requests?status=teapot":                                          "400 status:",
		"GET /requests?wait=1h":                                                "400 wait: .*5m",
		"GET /payments?after=nothing":                                          "400 after:",
		"GET /verdict?ignore=gave_op":                                          `400 .*did you mean "gave-up"`,
		"GET /verdict?baseline=bob:1":                                          "400 baseline:",
		"PUT /scenario timeout-after-comit":                                    `400 .*did you mean "timeout-after-commit"`,
		"PUT /scenario flaky-network":                                          "400 .*--max-rules",
		"POST /fixtures version: 2\nnovelty: 1":                                "400 line 1: version:",
		"POST /fixtures " + newKey + "c2c: {merchants: [{name: x, kyes: []}]}": `400 line 2: .*did you mean "keys"`,
		"POST /fixtures " + strings.Repeat(" ", document.MaxBytes+1):           "413 .*16 MiB",
		"POST /namespaces name: taken":                                         "409 .*taken",
		"POST /namespaces name: a/b":                                           "400 name:",
		"POST /namespaces":                                                     "400 .*--max-namespaces",
		"DELETE /namespaces/default":                                           "400 .*reset it",
		"GET /fualts":                                                          "404 .*did you mean GET /_sandbox/faults",
		"GET /reset":                                                           "405 /_sandbox/reset takes POST",
		"POST /fixtures " + newKey + "c2c: {merchants: [{name: x, keys: [{key: mk_live_signed}]}]}": "400 line 2: .*demo",
	} {
		reply := sb.Send(t.Context(), ask(line))
		got := fmt.Sprint(reply.Status, " ", reply.Field("detail"))
		if !regexp.MustCompile("^"+want).MatchString(got) || reply.Header.Get("Content-Type") != "application/problem+json" {
			t.Errorf("%.100q:\n got %s\nwant %s", line, got, want)
		}
	}
	if after := state(); after != before {
		t.Errorf("the state changed from\n%s\nto\n%s", before, after)
	}
	sb.Do(harness.BobGet("/api/v1/transactions/cnothing").With("Authorization", "Bearer sk_test_new"), http.StatusUnauthorized)
}

func TestPagingAndFilters(t *testing.T) {
	sb := harness.Start(t, func(config *server.Config) { config.Limits.JournalEntries = 5 })
	for seed := range uint64(5) {
		sb.Do(deposit(fmt.Sprint("Key-", seed+1), seed), http.StatusOK)
	}
	sb.Do(harness.Bob("Key-5", []byte(`{"note":"AÇÃO"}`)), http.StatusBadRequest)

	for query, want := range map[string]string{
		"":                                  "2 3 4 5 6 of 5",
		"limit=2&after=req_3":               "4 5 of 5",
		"limit=2&after=req_1":               "2 3 of 5",
		"after=req_99":                      "of 5",
		"order=newest&limit=2":              "6 5 of 5",
		"order=newest&after=req_4":          "3 2 of 5",
		"api=c2c&order=newest&limit=1":      "5 of 4",
		"key=Key-5":                         "5 6 of 2",
		"status=4xx":                        "6 of 1",
		"status=200&limit=0":                "of 4",
		"q=a%C3%A7%C3%A3o%22%7D&state=done": "6 of 1",
	} {
		var page control.List[control.Request]
		sb.Do(ask("GET /requests?"+query), http.StatusOK).Decode(t, &page)
		var got string
		for _, item := range page.Items {
			got += strings.TrimPrefix(item.ID, "req_") + " "
		}
		if got += fmt.Sprint("of ", page.Total); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}

	all := sb.Payments()
	page, err := sb.Control.Payments(t.Context(), control.PaymentQuery{Status: "pending", Page: control.Page{After: all[2].ID, Newest: true}})
	sb.Check(err)
	if !slices.EqualFunc(page.Items, []string{"Key-2", "Key-1"}, func(p control.Payment, key string) bool { return p.Key == key }) {
		t.Errorf("got %+v", page)
	}
}

func TestWaitingForTheNextEntry(t *testing.T) {
	sb := harness.Start(t)
	sb.Do(deposit("a", 1), http.StatusOK)
	next := sb.Go(t.Context(), ask("GET /requests?after=req_1&wait=1m"))
	sb.Do(deposit("b", 2), http.StatusOK)
	if reply := <-next; reply.Field("items[0].key") != "b" || reply.Field("items[0].committed") != "true" {
		t.Errorf("got %s, %v", reply.Body, reply.Err)
	}
	if reply := sb.Do(ask("GET /requests?after=req_2&wait=1ms"), http.StatusOK); reply.Field("items") != "[]" {
		t.Errorf("got %s", reply.Body)
	}
}

func TestResetGoesBackToTheStartUpState(t *testing.T) {
	for name, seed := range map[string]*int64{"seeded": new(int64(7)), "random": nil} {
		sb := harness.Start(t, func(config *server.Config) { config.Seed = seed })
		first := sb.Do(deposit("k", 1), http.StatusOK).Field("data.orderId")
		sb.Arm("{at: on-arrival, do: close}")
		sb.Advance(24 * time.Hour)
		sb.Check(sb.Control.Reset(t.Context()))

		clock, _ := sb.Control.Clock(t.Context())
		if sb.WantPayments(0); len(sb.Requests()) != 0 || time.Until(clock.Now) > time.Hour {
			t.Errorf("%s: the journal or the clock (%v) outlived the reset", name, clock.Now)
		}
		if again := sb.Do(deposit("k", 1), http.StatusOK).Field("data.orderId"); (again == first) != (seed != nil) {
			t.Errorf("%s: the ids before and after are %s and %s", name, first, again)
		}
	}
}

func TestTheGuard(t *testing.T) {
	sb := harness.Start(t, func(config *server.Config) { config.AllowHosts = []string{"Pay.Example.com"} })
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Host", "paysandbox:8402", http.StatusOK},
		{"Host", "localhost:1", http.StatusOK},
		{"Host", "[::1]:1", http.StatusOK},
		{"Host", "pay.example.com:8402", http.StatusOK},
		{"Host", "rebound.example.com:8402", http.StatusForbidden},
		{"Host", "localhost.example.com", http.StatusForbidden},
		{"Origin", sb.URL, http.StatusOK},
		{"Origin", "http://127.0.0.1:1", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
		{"Sec-Fetch-Site", "same-origin", http.StatusOK},
		{"Sec-Fetch-Site", "cross-site", http.StatusForbidden},
	} {
		sb.Do(ask("GET /requests").With(c.header, c.value), c.status)
		sb.Do(ask("POST /clock advance: 1s").With(c.header, c.value), c.status)
	}
	sb.Do(deposit("k", 1).With("Host", "api.example.com"), http.StatusOK)
}

func TestTheAdminToken(t *testing.T) {
	sb := harness.Start(t, func(config *server.Config) { config.AdminToken = "secret" })
	sb.Do(ask("GET /health"), http.StatusOK)
	sb.Do(deposit("k", 1), http.StatusOK)
	sb.Do(ask("POST /reset"), http.StatusUnauthorized)
	sb.Do(ask("GET /payments").With("Authorization", "Bearer secre"), http.StatusUnauthorized)
	sb.WantPayments(1)
}
