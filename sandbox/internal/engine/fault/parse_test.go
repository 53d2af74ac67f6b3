package fault

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

func parse(source string) (*Rule, error) {
	root, err := document.Parse("rule.yaml", []byte(source))
	if err != nil {
		return nil, err
	}
	return Parse(root, apis.All())
}

func TestOnlyThePairsOfTheTableLoad(t *testing.T) {
	request := []string{"on-arrival", "in-flight", "after-commit"}
	for do, valid := range map[string][]string{
		"delay": append(request, "webhook"), "hold": append(request, "webhook"), "hang": request, "tcp-reset": request, "close": request,
		"gateway-error": request, "provider-error": {"in-flight", "after-commit"},
		"truncate": {"after-commit"}, "drip": {"after-commit"}, "duplicate": {"on-arrival", "webhook"},
		"bob.unpersisted": {"in-flight"}, "drop": {"webhook"}, "reorder": {"webhook"}, "early": {"webhook"},
		"reformat": {"webhook"}, "forge": {"webhook"}, "stale": {"webhook"},
		"deliver": {"webhook"}, "repeat": {"webhook"}, "burst": {"webhook"}, "during-read": {"webhook"}, "move, to: [paid]": {"payment"},
	} {
		for _, at := range append(request, "webhook", "payment") {
			if _, err := parse("{at: " + at + ", do: " + do + "}"); (err == nil) != slices.Contains(valid, at) {
				t.Errorf("%s at %s: got %v", do, at, err)
			}
		}
	}
}

func TestABadRuleNamesItsLineFieldAndLikelySpelling(t *testing.T) {
	const hang = "at: after-commit\ndo: hang\n"
	for source, want := range map[string]string{
		"at: after-comit\ndo: hang":                                   `rule.yaml:1: at: "after-comit" is unknown; did you mean "after-commit"?`,
		"at: in-flight\ndo: hnag":                                     `rule.yaml:2: do: "hnag" is unknown; did you mean "hang"?`,
		"do: hang":                                                    "at: is required",
		hang + "time: 2":                                              `rule.yaml:3: time: the field "time" is unknown; did you mean "times"?`,
		hang + "times: 0":                                             "rule.yaml:3: times:",
		hang + "for: 5":                                               "rule.yaml:3: for: \"5\" is not a duration",
		hang + "skip: -1":                                             "skip: cannot be negative",
		hang + "probability: 50":                                      "probability: must be from 0 to 1",
		hang + "status: 502":                                          "status: is only for",
		hang + "commitAfter: 1s":                                      "commitAfter: is only for",
		hang + "window: {from: 2s, until: 1s}":                        "window.until: must be later",
		hang + "match:\n  api: bobb":                                  `rule.yaml:4: match.api: "bobb" is unknown; did you mean "bob"?`,
		hang + "match: {path: /api/v1/transaction}":                   `did you mean "/api/v1/transactions"?`,
		hang + "match: {api: c2c, kind: read}":                        "match: no route",
		hang + "match: {idempotencyKey: '[a'}":                        "not a valid glob",
		hang + "match: {event: transaction.paid}":                     "is only for at: webhook",
		hang + "then: {setStatus: Complete}":                          `did you mean "Completed"?`,
		hang + "for: 0s":                                              "for: must be above zero",
		hang + "window: {until: 0s}":                                  "window.until: must be later",
		"at: in-flight\ndo: gateway-error\nstatus: 0":                 "status: must be from 400 to 599",
		"at: in-flight\ndo: close\nmatch: {kind: read}":               "reaches in-flight",
		"at: in-flight\ndo: provider-error\nstatus: 429":              "status: must be from 500 to 599",
		"at: in-flight\ndo: bob.unpersisted\nmatch: {api: c2c}":       "happens only on bob",
		"at: on-arrival\ndo: close\nthen: {setStatus: paid}":          "has no payment to move",
		"at: webhook\ndo: drop\nmatch: {event: transaction.payed}":    `did you mean "transaction.paid"?`,
		"at: webhook\ndo: drop\nmatch: {path: /api/v1/transactions/}": "by api and event alone",
	} {
		if _, err := parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestWordsAreForgivenAndDefaultsFilledIn(t *testing.T) {
	for source, want := range map[string]string{
		"At: IN_FLIGHT\nDo: Gateway Error\ncommit_after: Retry\nretry-after: 2 S\nmatch: {API: Bob}": `{"match":{"api":"bob","kind":"create"},` +
			`"at":"in-flight","do":"gateway-error","status":502,"retryAfter":"2s","commitAfter":"retry","times":1}`,
		"{at: after-commit, do: drip}":                  `{"match":{"kind":"create"},"at":"after-commit","do":"drip","for":"2s","times":1}`,
		"{at: webhook, do: delay, match: {event: Any}}": `{"at":"webhook","do":"delay","for":"2s","times":1}`,
	} {
		rule, err := parse(source)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(rule.Rule); string(got) != want {
			t.Errorf("%q: got %s", source, got)
		}
	}
}

// FuzzRule checks that a rule that loads is written back as one that loads to the same thing.
func FuzzRule(f *testing.F) {
	f.Add("{at: after-commit, do: hang, times: always, then: {advanceClock: 61m, setStatus: paid}}")
	f.Add(`{"match":{"path":"/api/v1/transactions/{id}/","idempotencyKey":"{a,b}*"},"at":"on-arrival","do":"close","probability":0.5}`)
	f.Add("at: webhook\ndo: delay\nfor: 1.5s\nwindow: {from: 1s, until: 2h}")
	f.Fuzz(func(t *testing.T, source string) {
		rule, err := parse(source)
		if err != nil {
			return
		}
		rule.Matches(Subject{API: "bob", Method: "POST", Path: "/api/v1/transactions", Key: source})
		written, err := json.Marshal(rule.Rule)
		if err != nil {
			t.Fatal(err)
		}
		again, err := parse(string(written))
		if err != nil {
			t.Fatalf("%s does not load: %v", written, err)
		}
		if rewritten, _ := json.Marshal(again.Rule); string(rewritten) != string(written) {
			t.Fatalf("%s became %s", written, rewritten)
		}
	})
}

func TestALifeCycleIsChecked(t *testing.T) {
	for settings, want := range map[string]string{
		"to: [Completed]": "paid", "to: Paid": "paid", "to: [processing, PAID, refunded]": "processing,paid,refunded",
		"to: [refunded]": "cannot go from pending to refunded", "to: [payed]": `did you mean "paid"`, "to: []": "is required",
		"to: [[paid]]": "must be a list", "to: [paid, refunded], match: {api: c2c}": "c2c lacks",
		"to: [paid], match: {kind: read}": "by api alone", "to: [paid], then: {advanceClock: 1s}": "only otherBuyers",
	} {
		rule, err := parse("{at: payment, do: move, " + settings + "}")
		if err == nil && string(rule.To) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %+v and %v, want %q", settings, rule, err, want)
		}
	}
}
