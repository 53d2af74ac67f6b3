package cli

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/process"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
)

const (
	configSchemaFile = "../../docs/paysandbox.schema.json"
	// storedConfig has every field of version 1. It may grow, and none of its lines may change.
	storedConfig = "testdata/config/version-1.yaml"
)

var update = flag.Bool("update", false, "write the config file's schema from the flags")

func parseRun(t *testing.T, args ...string) (*commands, *kong.Context) {
	t.Helper()
	var all commands
	parsed, err := kong.Must(&all, defaultValues()).Parse(args)
	testkit.Check(t, err)
	flags := &all.Run.runFlags
	if args[0] == "explore" {
		flags = &all.Explore.runFlags
	}
	testkit.Check(t, flags.readConfig(parsed))
	return &all, parsed
}

func TestAStoredConfigFileMeansItsFlags(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(storedConfig)
	shared := []string{
		"--app=serve $PORT", "--app=work", "--ready=http://127.0.0.1:$PORT/up", "--books=list a,b", "--reconcile=recover", "--patience=9s",
		"--fail-fast", "--env=API=${BOB_BASE_URL}/v1", "--env=PIN=007", "--parallel=4", "--timeout=1m", "--settle=2s", "--fast-forward",
		"--strict", "--ignore=gave-up,missing-key", "--no-baseline", "--verify=check", "--json=" + filepath.Join(dir, "r.json"),
		"--junit=" + filepath.Join(dir, "r.xml"), "--html=" + filepath.Join(dir, "r.html"), "--url=http://127.0.0.1:1", "--namespace=n",
		"--admin-token=t", "--seed=7", "--fixtures=" + filepath.Join(dir, "f.yaml"), "--webhook-url=http://127.0.0.1:$PORT/hook", "--max-hang=3s",
		"--allow-webhook-host=shop.test", "--max-namespaces=1", "--max-rules=2", "--max-payments=3", "--max-journal-entries=4",
		"--max-journal-mib=5", "--max-held=6", "--max-webhooks=7", "--scenario=shop", "--scenario=mine/",
	}
	for command, own := range map[string][]string{"run": nil, "explore": {"--depth=3", "--budget=10m", "--shard=2/4", "--out=" + filepath.Join(dir, "o.yaml")}} {
		_, read := parseRun(t, command, "--config", storedConfig)
		_, typed := parseRun(t, append(append([]string{command, "pay"}, shared...), own...)...)
		for i, flag := range read.Selected().Flags {
			if got, want := flag.Target.Interface(), typed.Selected().Flags[i].Target.Interface(); flag.Name != "config" && !reflect.DeepEqual(got, want) {
				t.Errorf("%s --%s: got %v, want %v", command, flag.Name, got, want)
			}
		}
	}
}

func TestFlagsOverrideTheFileAndAreReproduced(t *testing.T) {
	t.Parallel()
	path := testkit.File(t, "shop.yaml", "\ufeffAPP: [a, b]\r\nStrict: Yes\r\nwebhook_url: http://127.0.0.1:${PORT}/hook\r\nbooks: list\r\ncommand: |\r\n  pay $PORT\r\n")
	dir, config := filepath.Dir(path), shellLine([]string{path})
	open := func(args ...string) (*judging, string) {
		all, parsed := parseRun(t, append([]string{"run", "--config", path}, args...)...)
		j, err := all.Run.open(t.Context(), parsed, &output{&bytes.Buffer{}}, nil, func(runner.Config) []string { return scenario.Shop() })
		testkit.Check(t, err)
		j.config.Environment = nil // a failure prints the rest
		return j, j.run.Reproduce(runner.Outcome{Scenario: j.scenarios[len(j.scenarios)-1]})
	}

	j, line := open()
	if c := j.config; !reflect.DeepEqual(c.Command, process.Shell("pay $PORT")) || c.CommandLine != "pay $PORT" || c.Dir != dir || c.CommandDir != dir ||
		len(c.Apps) != 2 || !c.Trial.Strict || c.Patience != 5*time.Second || c.Sandbox.WebhookURL != "http://127.0.0.1:${PORT}/hook" {
		t.Errorf("got %+v", c)
	}
	if want := "paysandbox run --config " + config + " --scenario timeout-after-commit"; line != want {
		t.Errorf("got %s, want %s", line, want)
	}

	j, line = open("--app=", "--webhook-url=", "--strict=false", "--books", "other one", "--", "./pay", "now")
	if c := j.config; len(c.Command) != 2 || c.Dir != dir || c.CommandDir != "" || len(c.Apps) != 0 || c.Trial.Strict || c.Books != "other one" {
		t.Errorf("got %+v", c)
	}
	if want := " --app= --webhook-url '' --strict=false --books 'other one' -- ./pay now"; !strings.HasSuffix(line, want) {
		t.Errorf("got %s, want it to end in %s", line, want)
	}
}

type schema = map[string]any

func fieldSchema(t *testing.T, flag *kong.Flag) schema {
	field, word := configField(flag), schema{"type": "string"}
	described := schema{"description": flag.Help}
	switch field.Type.Kind() {
	case reflect.Bool:
		described["type"] = "boolean"
	case reflect.Int:
		described["type"], described["minimum"] = "integer", 1
	case reflect.Pointer:
		described["type"] = "integer"
	case reflect.Int64:
		described["type"], described["pattern"] = "string", `^([0-9.]+ ?[a-z]+ ?)+$`
	case reflect.String:
		described["type"] = "string"
	case reflect.Struct:
		described["type"] = []string{"string", "integer"}
	case reflect.Slice:
		described["type"], described["items"] = []string{"string", "array"}, word
	default:
		t.Fatalf("--%s is of a kind that the schema lacks", flag.Name)
	}
	if field.HasPairs {
		described["type"] = []string{"string", "array", "object"}
		described["additionalProperties"] = schema{"type": []string{"string", "number", "boolean"}}
	}
	if count, err := strconv.Atoi(flag.Default); err == nil {
		described["default"] = count
	} else if flag.Default != "" {
		described["default"] = flag.Default
	}
	return described
}

func TestTheConfigSchemaHasEveryFlag(t *testing.T) {
	t.Parallel()
	properties := schema{
		"$schema": schema{"type": "string"},
		"version": schema{"const": 1},
		"command": schema{"description": "CMD: a line for the shell, or a list of words.", "type": []string{"string", "array"}, "items": schema{"type": []string{"string", "number"}}},
	}
	for _, flag := range configFlags(kong.Must(&commands{}, defaultValues()).Model) {
		properties[configField(flag).Name()] = fieldSchema(t, flag)
	}
	want, err := json.Marshal(schema{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "paysandbox.yaml",
		"type": "object", "additionalProperties": false, "properties": properties,
	}, json.Deterministic(true), jsontext.WithIndent("  "))
	testkit.Check(t, err)
	if want = append(want, '\n'); *update {
		testkit.Check(t, os.WriteFile(configSchemaFile, want, 0o644))
	}
	got, err := os.ReadFile(configSchemaFile)
	if testkit.Check(t, err); !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
		t.Fatal("the schema is out of date: go test ./sandbox/cli -run ConfigSchema -update")
	}

	compiled, err := jsonschema.NewCompiler().Compile(configSchemaFile)
	testkit.Check(t, err)
	stored, err := os.ReadFile(storedConfig)
	testkit.Check(t, err)
	valid := map[string]bool{string(stored): true, "ap: x": false, "patience: 5": false, "parallel: 0": false, "app: {a: b}": false}
	for _, block := range codeblocks.In(t, "../../docs/config.md", "yaml") {
		valid[block] = true
		parseRun(t, "run", "--config", testkit.File(t, "paysandbox.yaml", block), "pay")
	}
	for content, want := range valid {
		root, err := document.Parse("", []byte(content))
		testkit.Check(t, err)
		asJSON, err := root.JSON()
		testkit.Check(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		testkit.Check(t, err)
		if err := compiled.Validate(value); (err == nil) != want {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
