package scenario

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

const schemaFile = "../../../../scenarios/schema.json"

var update = flag.Bool("update", false, "write the schema's points and actions from the table of faults")

// replaceValue puts text in place of the value at a JSON pointer, and leaves the rest as it was typed.
func replaceValue(t *testing.T, source string, pointer jsontext.Pointer, text string) string {
	t.Helper()
	decoder := jsontext.NewDecoder(strings.NewReader(source))
	for decoder.StackPointer() != pointer {
		if _, err := decoder.ReadToken(); err != nil {
			t.Fatalf("looking for %s: %v", pointer, err)
		}
	}
	old, err := decoder.ReadValue()
	if err != nil {
		t.Fatal(err)
	}
	end := int(decoder.InputOffset())
	return source[:end-len(old)] + text + source[end:]
}

func TestSchemaHasTheTableOfFaults(t *testing.T) {
	enum := func(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }
	table := fault.Actions(apis.All())
	var points, pairs []string
	for _, point := range fault.Points() {
		points = append(points, string(point.At))
		pairs = append(pairs, fmt.Sprintf(`
        {
          "if": {"properties": {"at": {"const": %q}}},
          "then": {"properties": {"do": {"enum": %s}}}
        }`, point.At, enum(table.At(point.At).Names())))
	}
	got := strings.ReplaceAll(read(t, schemaFile), "\r\n", "\n")
	want := replaceValue(t, got, "/definitions/rule/properties/at/enum", enum(points))
	want = replaceValue(t, want, "/definitions/rule/properties/do/enum", enum(table.Names()))
	want = replaceValue(t, want, "/definitions/rule/allOf", "["+strings.Join(pairs, ",")+"\n      ]")
	if *update {
		if err := os.WriteFile(schemaFile, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("scenarios/schema.json is out of date; run this test with -update")
	}
}

// asJSON reads YAML or JSON into the values that the validator takes.
func asJSON(t *testing.T, source string) any {
	t.Helper()
	root, err := document.Parse("", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := root.JSON()
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func compile(t *testing.T, fragment string) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaFile + fragment)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaAcceptsWhatShips(t *testing.T) {
	scenarios := append(codeblocks.In(t, page, "yaml"), read(t, "testdata/v1.yaml"), read(t, "testdata/v1.json"))
	for _, name := range Names() {
		source := read(t, "../../../../scenarios/"+name+".yaml")
		scenarios = append(scenarios, source, understood(t, source))
	}
	accounts := append(codeblocks.In(t, "../../../../docs/fixtures.md", "yaml"), read(t, "../accounts/testdata/v1.yaml"), string(fixtures.Default()))
	for fragment, sources := range map[string][]string{"": scenarios, "#/definitions/fixtures": accounts} {
		schema := compile(t, fragment)
		for _, source := range sources {
			if err := schema.Validate(asJSON(t, source)); err != nil {
				t.Errorf("%v in:\n%s", err, source)
			}
		}
	}
}

func TestSchemaAndLoaderAgree(t *testing.T) {
	schema, lists := compile(t, ""), schemaLists(t)
	var sources []string
	for _, at := range lists["rule.at"] {
		for _, do := range lists["rule.do"] {
			if do == "delay" || do == "drip" {
				sources = append(sources, fmt.Sprintf("faults: [{at: %s, do: %s, for: 1s}]", at, do))
			}
			if do == "move" {
				do += ", to: [paid]"
			}
			sources = append(sources, fmt.Sprintf("faults: [{at: %s, do: %s}]", at, do))
		}
	}
	for _, setting := range []string{
		"status: 399", "status: 400", "status: 599", "status: 600", "times: 0", "times: 1", "times: always", "times: never",
		"skip: -1", "skip: 0", "skip: 0.5", "probability: 0", "probability: 1", "probability: 1.1", "sameKey: 2",
		"commitAfter: retry", "commitAfter: 1d12h", "commitAfter: soon", "retryAfter: 1.5s", "retryAfter: 2", "retryAfter: -1s",
	} {
		sources = append(sources, "faults: [{at: in-flight, do: gateway-error, "+setting+"}]")
	}
	sources = append(sources, "faults: [{do: hang}]", "faults: [{at: in-flight}]", "faults: {}", "version: 2", "seed: -1", "seed: x",
		"expect: {payments: -1}", "expect: {totals: {BRL: -1}}", "expect: {totals: {BRL: '1,5'}}", "fixtures: {c2c: {merchants: [{name: a}]}}")
	for _, source := range sources {
		_, loader := parse(source)
		if validator := schema.Validate(asJSON(t, source)); (loader == nil) != (validator == nil) {
			t.Errorf("%s\nthe loader says: %v\nthe schema says: %v", source, loader, validator)
		}
	}
}

// schemaLists returns each list of fields or words in the schema, sorted, under a name such as "rule.at".
func schemaLists(t *testing.T) map[string][]string {
	lists := map[string][]string{}
	var walk func(name string, schema map[string]any)
	walk = func(name string, schema map[string]any) {
		words, _ := schema["enum"].([]any)
		for _, word := range words {
			lists[name] = append(lists[name], word.(string))
		}
		slices.Sort(lists[name])
		if properties, ok := schema["properties"].(map[string]any); ok {
			if lists[name] = slices.Sorted(maps.Keys(properties)); schema["additionalProperties"] != false {
				t.Errorf("%s allows unknown fields", name)
			}
			for field, inner := range properties {
				walk(name+"."+field, inner.(map[string]any))
			}
		}
		if items, ok := schema["items"].(map[string]any); ok {
			walk(name, items)
		}
	}
	root := asJSON(t, read(t, schemaFile)).(map[string]any)
	walk("scenario", root)
	for name, definition := range root["definitions"].(map[string]any) {
		walk(name, definition.(map[string]any))
	}
	return lists
}

// The loader answers an unknown field or word with all those that it knows.
func TestSchemaListsWhatTheLoaderKnows(t *testing.T) {
	rule := func(more string) string { return "faults: [{at: in-flight, do: gateway-error, " + more + "}]" }
	project := func(more string) string {
		return "fixtures: {bob: {projects: [{name: a, keys: [{key: sk_test_a}], " + more + "}]}}"
	}
	merchant := func(more string) string {
		return "fixtures: {c2c: {merchants: [{name: a, keys: [{key: k}], " + more + "}]}}"
	}
	probes := map[string]string{
		"scenario": "{zz}", "finding": "ignore: [zz]", "expect": "expect: {zz}",
		"rule": rule("zz"), "rule.at": "faults: [{at: zz}]", "rule.do": "faults: [{at: in-flight, do: zz}]", "rule.body": rule("body: zz"),
		"scenario.repeatCommand": "repeatCommand: zz", "rule.to": "faults: [{at: payment, do: move, to: [zz]}]",
		"rule.before": "faults: [{at: payment, do: move, to: [paid], before: zz}]",
		"rule.window": rule("window: {zz}"), "rule.then": rule("then: {zz}"), "rule.then.setStatus": rule("then: {setStatus: zz}"),
		"match": rule("match: {zz}"), "match.api": rule("match: {api: zz}"), "match.kind": rule("match: {kind: zz}"),
		"match.method": rule("match: {method: zz}"), "match.event": "faults: [{at: webhook, do: drop, match: {event: zz}}]",
		"fixtures": "fixtures: {zz}", "fixtures.bob": "fixtures: {bob: {zz}}", "fixtures.c2c": "fixtures: {c2c: {zz}}",

		"project": project("zz"), "project.keys": "fixtures: {bob: {projects: [{keys: [{zz}]}]}}", "project.methods": project("methods: [zz]"),
		"project.rateLimits": project("rateLimits: {zz}"), "rateLimit": project("rateLimits: {create: {zz}}"),
		"project.webhooks": project("webhooks: [{zz}]"), "project.webhooks.version": project("webhooks: [{url: 'http://127.0.0.1', version: zz}]"),
		"project.blockedCustomers": project("blockedCustomers: [{zz}]"),
		"project.payments":         project("payments: [{zz}]"), "project.payments.status": project("payments: [{status: zz}]"),

		"merchant": merchant("zz"), "merchant.keys": "fixtures: {c2c: {merchants: [{keys: [{zz}]}]}}", "order": merchant("orders: [{zz}]"),
		"order.orderType": merchant("orders: [{orderType: zz}]"), "order.status": merchant("orders: [{orderType: Deposit, status: zz}]"),
	}
	choices := regexp.MustCompile(`[Cc]hoose from (.*)`)
	for name, listed := range schemaLists(t) {
		_, err := parse(probes[name])
		match := choices.FindStringSubmatch(fmt.Sprint(err))
		if match == nil {
			t.Errorf("%s: its probe %q got %v", name, probes[name], err)
		} else if known := slices.Sorted(strings.SplitSeq(match[1], ", ")); !slices.Equal(known, listed) {
			t.Errorf("%s: scenarios/schema.json lists\n%v, and the loader knows\n%v", name, listed, known)
		}
	}
}
