package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/kballard/go-shellquote"

	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// reproduce returns the `run` command that repeats one outcome, or "" for a scenario that is in no file.
func (j *judging) reproduce(parsed *kong.Context, f *runFlags, o runner.Outcome) string {
	source := j.sources[o.Scenario]
	if o.Scenario.Standard {
		source = o.Scenario.Name
	}
	if source == "" {
		return ""
	}
	words := []string{"paysandbox", "run"}
	if f.Config != "" {
		words = append(words, "--config", f.Config)
	}
	words = append(words, "--scenario", source)
	hasFile := f.file.Settings != nil
	chancy := func(rule *fault.Rule) bool { return rule.Probability != nil }
	if j.config.Sandbox.Seed != nil || slices.ContainsFunc(o.Scenario.Faults, chancy) {
		words = append(words, "--seed="+strconv.FormatInt(o.Seed, 10))
	}
	for _, flag := range givenFlags(parsed) {
		switch flag.Name {
		case "config", "scenario", "seed", "json", "junit", "html", "depth", "budget", "shard", "out":
		case "parallel":
			if hasFile && f.URL != "" { // the file's own count would be refused
				words = append(words, flagWords(flag)...)
			}
		case "admin-token":
			words = append(words, "--admin-token", "TOKEN") // the line may end up in a CI log
		default:
			words = append(words, flagWords(flag)...)
		}
	}
	if len(f.Command) > 0 {
		words = slices.Concat(words, []string{"--"}, f.Command)
	}
	return shellLine(words)
}

// flagWords also writes a flag that is off or empty, since that overrides a config file.
func flagWords(flag *kong.Flag) (words []string) {
	name := "--" + flag.Name
	switch value := flag.Target; value.Kind() {
	case reflect.Bool:
		if !value.Bool() {
			name += "=false"
		}
		words = append(words, name)
	case reflect.Slice:
		if value.Len() == 0 {
			words = append(words, name+"=")
		}
		for _, item := range value.Seq2() {
			words = append(words, name, fmt.Sprint(item))
		}
	default:
		words = append(words, name, fmt.Sprint(value))
	}
	return words
}

// shellLine writes a command on one line that is safe to print, and that bash and zsh read back.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellquote.Join(word)
		// The library leaves control characters as they are, and a # that would start a comment.
		if text.Printable(word) != word || strings.HasPrefix(word, "#") {
			quoted[i] = "$'" + text.Printable(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(word)) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
