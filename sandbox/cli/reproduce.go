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
func (j *judging) reproduce(parsed *kong.Context, o runner.Outcome) string {
	source := j.sources[o.Scenario]
	if o.Scenario.Standard {
		source = o.Scenario.Name
	}
	if source == "" {
		return ""
	}
	words := []string{"paysandbox", "run", "--scenario", source}
	chancy := func(rule *fault.Rule) bool { return rule.Probability != nil }
	if j.config.Sandbox.Seed != nil || slices.ContainsFunc(o.Scenario.Faults, chancy) {
		words = append(words, "--seed="+strconv.FormatInt(o.Seed, 10))
	}
	for _, flag := range givenFlags(parsed) {
		switch flag.Name {
		case "scenario", "seed", "parallel", "json", "junit", "html", "depth", "budget", "shard", "out":
		case "admin-token":
			words = append(words, "--admin-token", "TOKEN") // the line may end up in a CI log
		default:
			words = append(words, flagWords(flag)...)
		}
	}
	return shellLine(slices.Concat(words, []string{"--"}, j.config.Command))
}

func flagWords(flag *kong.Flag) (words []string) {
	name := "--" + flag.Name
	switch value := flag.Target; value.Kind() {
	case reflect.Bool:
		if value.Bool() {
			words = append(words, name)
		}
	case reflect.Slice:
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
