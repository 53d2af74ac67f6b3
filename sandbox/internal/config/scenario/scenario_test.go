package scenario

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

func parse(source string) (*Scenario, error) { return Parse("s.yaml", []byte(source), apis.All()) }

func read(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// understood is the scenario as `scenarios show --json` prints it, on one line.
func understood(t *testing.T, source string) string {
	t.Helper()
	parsed, err := parse(source)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, source)
	}
	shown, err := parsed.JSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(shown)
}

// checkRoundTrip reads back both forms that `scenarios show` prints.
func checkRoundTrip(t *testing.T, source string) {
	t.Helper()
	asJSON := understood(t, source)
	asYAML, err := document.YAML([]byte(asJSON))
	if err != nil {
		t.Fatal(err)
	}
	for _, shown := range []string{asJSON, string(asYAML)} {
		if again := understood(t, shown); again != asJSON {
			t.Errorf("%s\nwas shown as\n%s\nwhich reads as\n%s", asJSON, shown, again)
		}
	}
}

func TestEveryBuiltinLoadsAndRoundTrips(t *testing.T) {
	for _, name := range Names() {
		found, err := Load(name, apis.All())
		if err != nil {
			t.Fatal(err)
		}
		if found.Name != name || found.Description == "" || (len(found.Faults) == 0) != (name == HappyPath) ||
			found.Standard != slices.Contains(Standard(), name) {
			t.Errorf("%s.yaml holds %+v", name, found)
		}
		checkRoundTrip(t, read(t, "../../../../scenarios/"+name+".yaml"))
	}
}

func TestAStoredVersion1FileOpensWhole(t *testing.T) {
	stored := read(t, "testdata/v1.yaml")
	want := jsontext.Value(read(t, "testdata/v1.json"))
	if err := want.Compact(); err != nil {
		t.Fatal(err)
	}
	if got := understood(t, stored); got != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	checkRoundTrip(t, stored)
}

func TestWhatPeopleTypeReadsTheSame(t *testing.T) {
	const want = `{"version":1,"name":"s","seed":10,"faults":[{"match":{"api":"c2c","kind":"create","idempotencyKey":"007"},` +
		`"at":"after-commit","do":"hang","for":"2s","times":2,"sameKey":true,"then":{"advanceClock":"24h","setStatus":"Completed"}}],` +
		`"ignore":["gave-up"],"expect":{"payments":1,"totals":{"BRL":"19.90"}}}`
	for _, source := range []string{
		want,
		`Version: 01
Seed: 010
Faults:
- Match: {API: C2C, idempotency_key: 007}
  At: After Commit
  Do: HANG
  For: 2 s
  Times: 02
  same-key: Yes
  Then: {Advance Clock: 1d, set_status: completed}
Ignore: [GAVE_UP]
Expect: {Payments: 01, Totals: {brl: 019.90}}`,
		`{"$schema": "schema.json", "version": 1.0, "name": " s ", "description": null, "seed": "10", "ignore": [" gave-up "],
		  "faults": [{"match": {"api": "c2c ", "idempotencyKey": " 007 "}, "at": "afterCommit", "do": "hang", "for": "2 seconds",
		    "times": 2.0, "sameKey": "true", "then": {"advanceClock": "1 day", "setStatus": "COMPLETED"}}],
		  "expect": {"payments": 1.0, "totals": {" BRL": 19.90}}}`,
	} {
		if got := understood(t, source); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestABadFileIsRefusedWhole(t *testing.T) {
	const good = "version: 1\nfaults:\n  - {at: in-flight, do: hang}\n"
	for source, want := range map[string]string{
		"# nothing":                    `s.yaml: the scenario is empty`,
		"- {at: in-flight, do: hang}":  `s.yaml:1: must be a set of fields`,
		"novelty: 1\nversion: 2":       `s.yaml:2: version: this paysandbox reads version 1, not 2`,
		"version: v1\nfaults: []":      `s.yaml:1: version: "v1" is not a whole number of at most 18 digits; write "version: 1"`,
		"name: outge":                  `s.yaml:1: name: the scenario "outge" is unknown; did you mean "outage"?`,
		good + "---\n" + good:          `s.yaml:5: a second document starts here`,
		good + "faults: []":            `s.yaml:4: faults: is given twice`,
		good + "  -\n":                 `s.yaml:4: faults[1]: is empty`,
		good + "ignores: []":           `s.yaml:4: ignores: the field "ignores" is unknown; did you mean "ignore"?`,
		good + "ignore:\n  - give-up":  `s.yaml:5: ignore[0]: "give-up" is unknown; did you mean "gave-up"?`,
		good + "ignore: gave-up":       `s.yaml:4: ignore: must be a list`,
		good + "seed: 1.5":             `s.yaml:4: seed: "1.5" is not a whole number`,
		good + "fixtures: mine.yaml":   `s.yaml:4: fixtures: must be a set of fields`,
		good + "fixtures:\n  bobb: {}": `s.yaml:5: fixtures.bobb: the field "bobb" is unknown; did you mean "bob"?`,

		good + "  - at: in-flight\n    do: hnag":              `s.yaml:5: faults[1].do: "hnag" is unknown; did you mean "hang"?`,
		good + "  - at: in-flight\n    do: delay\n    for: 2": `s.yaml:6: faults[1].for: "2" is not a duration`,
		good + "expect: {payments: -1}":                       `s.yaml:4: expect.payments: cannot be negative`,
		good + "expect: {totals: 19.99}":                      `s.yaml:4: expect.totals: must be a set of fields`,
		good + "expect:\n  totals:\n    BRL: 19,99":           `s.yaml:6: expect.totals.BRL: "19,99" is not an amount`,
		good + "expect: {totals: {BRL: 19,99}}":               `s.yaml:4: expect.totals.99: must be a currency and an amount`,
		good + "expect: {totals: {'': 1}}":                    `s.yaml:4: expect.totals.: must be a currency and an amount`,
		good + "expect: {totals: {BRL: 1.500}}":               `s.yaml:4: expect.totals.BRL: 1.500 can be read in two ways; write 1500 if`,
		good + "expect: {totals: {BRL: 1e999999999}}":         `s.yaml:4: expect.totals.BRL: must be written out`,
		good + "expect: {totals: {BRL: 1, brl: 2}}":           `s.yaml:4: expect.totals.brl: is given twice`,

		good + strings.Repeat(" ", document.MaxBytes):                             "s.yaml: is larger than the limit of 16 MiB",
		good + "fixtures: " + strings.Repeat("[", 100) + strings.Repeat("]", 100): "s.yaml:1: passes the limit of 64 levels",
		good + "fixtures: " + strings.Repeat("[", 20_000):                         "s.yaml:4: not valid YAML or JSON: exceeded max depth",
	} {
		if got, err := parse(source); got != nil || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.200q\n got %v, %v\nwant %s", source, got, err, want)
		}
	}
}

func TestANameAloneIsTheBuiltin(t *testing.T) {
	for source, rules := range map[string]int{
		"Outage": 1, `{"name":"outage"}`: 1, "version: 1\nname: outage": 1, "name: outage\nfaults: []": 0,
	} {
		if got, err := parse(source); err != nil || got.Name != "outage" || len(got.Faults) != rules {
			t.Errorf("%q: got %+v, %v; want outage with %d rules", source, got, err, rules)
		}
	}
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"outage", "mine", "pedido ç.v2.yml"} {
		if err := os.WriteFile(name, []byte("description: from a file\nfaults: []"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for given, want := range map[string]string{
		"Outage":                       "outage: Every request",
		filepath.FromSlash("./outage"): "outage: from a file",
		"mine":                         "mine: from a file",
		"pedido ç.v2.yml":              "pedido ç.v2: from a file",
		"outge":                        `the scenario "outge" is unknown; did you mean "outage"?`,
		"missing.yaml":                 "open missing.yaml: ",
	} {
		var got string
		if found, err := Load(given, apis.All()); err != nil {
			got = err.Error()
		} else {
			got = found.Name + ": " + found.Description
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}

// FuzzParse holds any file to this: it is refused in one printable line that names it, or what
// `scenarios show` prints for it reads back the same.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		read(f, "testdata/v1.yaml"), read(f, "testdata/v1.json"), "outage",
		"faults: [&lost {at: in-flight, do: hang, for: 1 day}, {<<: *lost, skip: 01}]",
		"name: 'null'\ndescription: \"<<: \\e \\U0001F600\"\nexpect: {totals: {'1': .5}}",
		"fixtures: {c2c: {merchants: [{name: 1E5, keys: [{key: 0x1F}]}]}}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := parse(source); err == nil {
			checkRoundTrip(t, source)
		} else if !strings.HasPrefix(err.Error(), "s.yaml:") || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("got the error %q", err)
		}
	})
}
