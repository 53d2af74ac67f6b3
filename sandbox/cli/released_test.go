package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

var release = flag.Bool("release", false, "add what this build offers to the lists in testdata/released")

// keeps fails unless every line of a released list is still offered. A list only ever grows.
func keeps(t *testing.T, list string, offered []string) {
	t.Helper()
	path := filepath.Join("testdata", "released", list)
	stored, err := os.ReadFile(path)
	testkit.Check(t, err)
	released := strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\r' || r == '\n' })
	for _, line := range released {
		if !slices.Contains(offered, line) {
			t.Errorf("%s: this was released, and is gone or has changed: %s", list, line)
		}
	}
	if *release {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, offered))))
		testkit.Check(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644))
	} else if len(released) == 0 {
		t.Errorf("%s is empty", list)
	}
}

func TestReleasedFlagsRemain(t *testing.T) {
	t.Parallel()
	var offered []string
	var visit func(name string, node *kong.Node)
	visit = func(name string, node *kong.Node) {
		offered = append(offered, name)
		for _, f := range node.Flags {
			offered = append(offered, fmt.Sprintf("%s --%s switch=%v repeats=%v default=%q", name, f.Name, f.IsBool(), f.IsCumulative(), f.Default))
			for _, variable := range f.Envs {
				offered = append(offered, fmt.Sprintf("%s --%s reads %s", name, f.Name, variable))
			}
		}
		for i := range node.Positional {
			offered = append(offered, fmt.Sprintf("%s takes argument %d", name, i+1))
		}
		for _, child := range node.Children {
			visit(name+" "+child.Name, child)
		}
	}
	visit("paysandbox", kong.Must(&commands{}, kong.PostBuild(bindServeVariables), defaultValues()).Model.Node)
	keeps(t, "flags.txt", offered)
}

func TestReleasedRoutesRemain(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	var described struct {
		Paths      map[string]map[string]any
		Components struct{ Schemas map[string]any }
	}
	s.Check(json.Unmarshal(s.Do(harness.Call{Method: http.MethodGet, Path: "/_sandbox/openapi.json"}, http.StatusOK).Body, &described))
	var offered []string
	for path, methods := range described.Paths {
		for method, route := range methods {
			offered = append(offered, outline(strings.ToUpper(method)+" "+path, route)...)
		}
	}
	for name, schema := range described.Components.Schemas {
		offered = append(offered, outline(name, schema)...)
	}
	for _, api := range apis.All() {
		for _, route := range api.Routes {
			offered = append(offered, route.Method+" "+route.Path)
		}
	}
	for _, path := range []string{"", "/", "/inspector/page.js", "/inspector/page.css", "/inspector/icon.svg", "/inspector/qr.png?text=a"} {
		s.Do(harness.Call{Method: http.MethodGet, Path: "/_sandbox" + path}, http.StatusOK)
	}
	keeps(t, "routes.txt", offered)
}

// outline lists the parameters, statuses and fields in a part of the OpenAPI file, but not its wording.
func outline(name string, value any) []string {
	part, _ := value.(map[string]any)
	lines := []string{name}
	parameters, _ := part["parameters"].([]any)
	for _, parameter := range parameters {
		lines = append(lines, fmt.Sprint(name, " ?", parameter.(map[string]any)["name"]))
	}
	for _, group := range []string{"responses", "content", "properties"} {
		members, _ := part[group].(map[string]any)
		for key, member := range members {
			lines = append(lines, outline(name+" "+key, member)...)
		}
	}
	for _, wrapper := range []string{"requestBody", "schema", "items", "additionalProperties"} {
		if part[wrapper] != nil {
			lines = append(lines, outline(name, part[wrapper])...)
		}
	}
	return lines
}

func TestReleasedNamesRemain(t *testing.T) {
	t.Parallel()
	var offered []string
	for _, id := range finding.IDs() {
		offered = append(offered, "finding "+id)
	}
	for _, name := range scenario.Names() {
		offered = append(offered, "scenario "+name)
	}
	offered = append(offered, "the standard set: "+strings.Join(scenario.Standard(), " "))
	keeps(t, "names.txt", offered)
}

// The archive holds each scenario and fixtures file of the release that began version 1.
func TestReleasedFilesReadAsTheyDid(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/released/version-1.txtar")
	testkit.Check(t, err)
	var understood []string
	for _, file := range archive.Files {
		s := harness.Start(t)
		if strings.HasPrefix(file.Name, "fixtures/") {
			s.Load(string(file.Data))
			for _, p := range s.Payments() {
				if p.Key != "" { // the others are drawn at random
					understood = append(understood, strings.Join([]string{file.Name, p.API, p.Account, p.Key, p.Status, p.Amount, p.Currency, p.Reference}, " "))
				}
			}
			understood = append(understood, fmt.Sprint(file.Name, " makes ", len(s.Payments()), " payments"))
			continue
		}
		read, err := scenario.Parse(file.Name, file.Data, apis.All())
		s.Check(err)
		written, err := read.JSON()
		s.Check(err)
		understood = append(understood, file.Name+" "+string(written))
	}
	keeps(t, "version-1.txt", understood)
}
