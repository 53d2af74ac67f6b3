package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/project"
)

// configFlags returns the flags that a config file may set: those of each command that has --config.
func configFlags(model *kong.Application) (flags []*kong.Flag) {
	named := func(name string) func(*kong.Flag) bool {
		return func(flag *kong.Flag) bool { return flag.Name == name }
	}
	for _, command := range model.Children {
		if !slices.ContainsFunc(command.Flags, named("config")) {
			continue
		}
		for _, flag := range command.Flags {
			if flag.Name != "config" && !slices.ContainsFunc(flags, named(flag.Name)) {
				flags = append(flags, flag)
			}
		}
	}
	return flags
}

func configField(flag *kong.Flag) project.Field {
	field := project.Field{Flag: flag.Name, Type: flag.Target.Type(), IsPath: flag.Tag.Has("path"), HasPairs: flag.Tag.Has("pairs")}
	if flag.IsSlice() && flag.Tag.Sep > 0 {
		field.Separator = string(flag.Tag.Sep)
	}
	return field
}

// readConfig gives the config file's values to the flags that are not on the command line. Afterwards
// f.file holds only the settings that count.
func (f *runFlags) readConfig(parsed *kong.Context) error {
	if f.Config == "" && len(f.Command) > 0 {
		return nil
	}
	path := cmp.Or(f.Config, project.DefaultFile)
	data, err := document.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && f.Config == "" {
		if _, err := os.Stat("paysandbox.yml"); err == nil {
			return fmt.Errorf("there is no %s; rename paysandbox.yml, or add --config paysandbox.yml", path)
		}
		return fmt.Errorf("name the program to test after --, such as: paysandbox %s -- npm test; or write a %s with a command", parsed.Selected().Name, path)
	}
	if err != nil {
		return fmt.Errorf("the config file: %w", err)
	}
	var fields []project.Field
	for _, flag := range configFlags(parsed.Model) {
		fields = append(fields, configField(flag))
	}
	file, err := project.Parse(path, data, fields)
	if err != nil {
		return err
	}
	if len(f.Command)+len(file.Words)+len(file.Line) == 0 {
		return fmt.Errorf("%s: command: is missing; add a line that makes a purchase, such as \"command: npm test\", or name a program after --", path)
	}
	f.file = *file
	f.file.Settings = map[string]project.Setting{}
	typed := givenFlags(parsed)
	for _, flag := range parsed.Selected().Flags {
		setting, ok := file.Settings[flag.Name]
		switch {
		case ok && !slices.Contains(typed, flag):
			flag.Target.Set(setting.Value)
			f.file.Settings[flag.Name] = setting
		case ok && flag.IsSlice() && flag.Target.Len() == 1 && flag.Target.Index(0).IsZero():
			flag.Target.SetZero() // as in --app=, which turns the file's list off
		}
	}
	return nil
}

// flagError is a mistake in one flag's value, which may have come from the config file. A cause
// that names its own file needs no lead.
type flagError struct {
	flag, lead string
	cause      error
}

func (e *flagError) Error() string { return e.lead + e.cause.Error() }

func (e *flagError) Unwrap() error { return e.cause }

// refuse makes the flag the subject of a sentence.
func refuse(flag, predicate string) error {
	return &flagError{flag, "--" + flag + " ", errors.New(predicate)}
}

// blame puts the flag before a cause, unless that is nil.
func blame(flag string, cause error) error {
	if cause == nil {
		return nil
	}
	return &flagError{flag, "--" + flag + ": ", cause}
}

// locate names the file, line and field in place of a flag that the config file has set.
func (f *runFlags) locate(err error) error {
	if mistake, ok := errors.AsType[*flagError](err); ok {
		if setting, ok := f.file.Settings[mistake.flag]; ok {
			return setting.Place.Errorf("%w", mistake.cause)
		}
	}
	return err
}
