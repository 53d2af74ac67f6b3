package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// firstNames are the scenarios of the first release, which win over a file of the same name. The list
// never grows: a name that is added later must not hide a file that somebody already runs.
var firstNames = strings.Fields(`crash-after-commit double-failure duplicated-request error-before-commit flaky-network
	gateway-error-after-commit happy-path key-expired key-released-after-commit late-request outage partial-success
	rate-limited read-fails reset-after-commit retries-exhausted still-in-flight timeout-after-commit truncated-response
	webhook-delay webhook-drop webhook-duplicate webhook-early webhook-forge webhook-reformat webhook-reorder webhook-stale`)

var sets = map[string]func() []string{"standard": Standard, "shop": Shop}

// Load returns the built-in scenario of that name, or reads the file.
func Load(nameOrFile string, apis provider.APIs) (*Scenario, error) {
	return load(nameOrFile, nameOrFile, apis)
}

// load is Load for a source that, if it is a file, lies at that path.
func load(source, path string, apis provider.APIs) (*Scenario, error) {
	found, unknown := Builtin(source, apis)
	if unknown == nil && (slices.Contains(firstNames, found.Name) || !isFile(path)) {
		return found, nil
	}
	data, err := document.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(source, `./\`) {
		return nil, fmt.Errorf("the scenario %w", unknown)
	}
	if err == nil {
		found, err = Parse(path, data, apis)
	}
	if err != nil && isFile(path) && (unknown == nil || sets[text.Fold(source)] != nil) {
		err = fmt.Errorf("%w; the file %s wins over the built-in of that name, so rename it to run that", err, path)
	}
	return found, err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// Choice is a scenario that a source stands for.
type Choice struct {
	*Scenario
	// Source loads it alone, from the current folder.
	Source string
	// Named is false if it came with a set or a folder.
	Named bool
}

// Select is Load for a source that may also be "standard", "shop", or a folder written with a slash.
// A path starts from dir, unless that is "".
func Select(source, dir string, apis provider.APIs) ([]Choice, error) {
	path := source
	if dir != "" && !filepath.IsAbs(source) {
		path = filepath.Join(dir, source)
	}
	if names := sets[text.Fold(source)]; names != nil && !isFile(path) {
		return Set(names(), apis)
	}
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if isFolder && strings.Contains(filepath.ToSlash(source), "/") {
		return folder(path, apis)
	}
	found, err := load(source, path, apis)
	switch {
	case err != nil && isFolder:
		return nil, fmt.Errorf("%s is a folder; write it with a slash, as %[1]s/", source)
	case err != nil:
		return nil, err
	case found.Builtin:
		path = found.Name
	}
	return []Choice{{Scenario: found, Source: path, Named: true}}, nil
}

// Set returns built-in scenarios, whatever files there are.
func Set(names []string, apis provider.APIs) (choices []Choice, err error) {
	for _, name := range names {
		found, err := Builtin(name, apis)
		if err != nil {
			return nil, err
		}
		choices = append(choices, Choice{Scenario: found, Source: name})
	}
	return choices, nil
}

func folder(path string, apis provider.APIs) (choices []Choice, err error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, file := strings.ToLower(entry.Name()), filepath.Join(path, entry.Name())
		// An editor's schema and hidden files often lie beside scenarios.
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) || name[0] == '.' || strings.HasSuffix(name, "schema.json") || !isFile(file) {
			continue
		}
		found, err := Load(file, apis)
		if err != nil {
			return nil, err
		}
		choices = append(choices, Choice{Scenario: found, Source: file})
	}
	if len(choices) == 0 {
		return nil, fmt.Errorf("the folder %s holds no .yaml, .yml or .json file", path)
	}
	return choices, nil
}
