package runner

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/drive/process"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	runDirVariable = "PAYSANDBOX_RUN_DIR"
	orderVariable  = "PAYSANDBOX_ORDER"
	nowVariable    = "PAYSANDBOX_NOW"
	portName       = "PORT"
	// treeVariable tells the daemons of one line from those of the others.
	treeVariable       = "PAYSANDBOX_TREE"
	namespaceVariable  = "PAYSANDBOX_NAMESPACE"
	adminTokenVariable = "PAYSANDBOX_ADMIN_TOKEN"
)

// Template is a variable of the program's own, such as API=${BOB_BASE_URL}/api/v1.
type Template struct{ Name, Value string }

// UnmarshalText reads NAME=TEMPLATE.
func (t *Template) UnmarshalText(given []byte) error {
	name, value, ok := strings.Cut(string(given), "=")
	if t.Name, t.Value = strings.TrimSpace(name), value; !ok || t.Name == "" {
		return fmt.Errorf("%q is not NAME=TEMPLATE, such as 'API=${BOB_BASE_URL}/api/v1'", given)
	}
	if strings.Count(strings.ReplaceAll(value, "$$", ""), "${") > strings.Count(value, "}") {
		return fmt.Errorf("%q has a ${ with no }", given)
	}
	return nil
}

func (t Template) String() string { return t.Name + "=" + t.Value }

// environment is that of one scenario's processes.
type environment struct {
	// entries may repeat a name. The last one counts.
	entries []string
	mark    string
}

func newEnvironment(entries []string, ours map[string]string, templates []Template) (environment, error) {
	env := environment{mark: runDirVariable + "=" + ours[runDirVariable]}
	values := map[string]string{"$": "$"}
	set := func(name, value string) {
		env.entries, values[name] = append(env.entries, name+"="+value), value
	}
	for _, entry := range entries {
		// Those two belong to some other sandbox, and would misdirect a control command in the program.
		if name, value, _ := strings.Cut(entry, "="); name != namespaceVariable && name != adminTokenVariable {
			set(name, value)
		}
	}
	for name, value := range ours {
		set(name, value)
	}
	var err error
	for _, template := range templates {
		set(template.Name, os.Expand(template.Value, func(name string) string {
			value, known := values[name]
			if !known {
				err = fmt.Errorf("--env %s: no variable is named %q; the sandbox sets %s. Write $$ for a dollar sign",
					template.Name, text.Clip(name, 100), strings.Join(slices.Sorted(maps.Keys(ours)), ", "))
			}
			return value
		}))
	}
	return env, err
}

// command is for CMD, whose end is also that of any daemon of the scenario.
func (e environment) command(args []string, dir string) process.Command {
	return process.Command{Args: args, Env: e.entries, Dir: dir, Mark: e.mark}
}

// line is for a line that the shell runs.
func (e environment) line(line, dir string) process.Command {
	mark := treeVariable + "=" + rand.Text()
	return process.Command{Args: process.Shell(line), Env: append(slices.Clip(e.entries), mark), Dir: dir, Mark: mark}
}

// inherited returns the value of a variable in a list of entries, or "".
func inherited(entries []string, name string) string {
	for _, entry := range slices.Backward(entries) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
