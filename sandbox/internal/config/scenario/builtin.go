package scenario

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
	"github.com/paysandbox/paysandbox/scenarios"
)

// HappyPath is the scenario without faults, which gives a run its baseline.
const HappyPath = "happy-path"

// Standard returns the names of the scenarios that every correct client survives, in running order.
func Standard() []string {
	return []string{
		HappyPath, "timeout-after-commit", "reset-after-commit", "truncated-response", "gateway-error-after-commit",
		"error-before-commit", "still-in-flight", "late-request", "duplicated-request", "rate-limited",
		"double-failure", "read-fails", "retries-exhausted",
	}
}

// Shop returns the names of the scenarios that every correct shop survives, in running order. The one
// that waits for a client's time-out comes last.
func Shop() []string {
	const slow = "timeout-after-commit"
	return append(slices.DeleteFunc(Standard(), func(name string) bool { return name == slow }),
		"crash-after-commit", "double-click", "buyer-retries",
		"payment-expires", "payment-fails", "payment-slow", "payment-refunded", "refund-before-paid", "failed-on-replay",
		"webhook-drop", "webhook-duplicate", "webhook-burst", "webhook-during-read", "webhook-early", "webhook-delay", "webhook-reorder",
		"webhook-reformat", "webhook-forge", "webhook-stale", "forged-paid", "crash-after-webhook", "busy-account", "foreign-payment",
		slow)
}

// Names returns the names of all built-in scenarios: the standard set, the rest of the shop set, and the others.
func Names() []string {
	names := Standard()
	for _, name := range Shop() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	files, _ := fs.Glob(scenarios.FS(), "*.yaml")
	for _, file := range files {
		if name := strings.TrimSuffix(file, ".yaml"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Builtin returns a built-in scenario, or an error with the likely spelling.
func Builtin(name string, apis provider.APIs) (*Scenario, error) {
	name, err := text.Choose(name, Names())
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(scenarios.FS(), name+".yaml")
	if err != nil {
		return nil, err
	}
	found, err := Parse(name+".yaml", data, apis)
	if err != nil {
		return nil, err
	}
	found.Builtin, found.Standard, found.Shop = true, slices.Contains(Standard(), name), slices.Contains(Shop(), name)
	return found, nil
}

// Views describes every built-in scenario, in the order of Names.
func Views(apis provider.APIs) ([]control.Scenario, error) {
	var views []control.Scenario
	for _, name := range Names() {
		found, err := Builtin(name, apis)
		if err != nil {
			return nil, err
		}
		views = append(views, found.View())
	}
	return views, nil
}
