package once

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// keepFirst stores a value unless the file exists, and returns what the file holds. In a database
// it is INSERT ... ON CONFLICT DO NOTHING, a commit, and a SELECT.
func keepFirst[T any](file string, value T) (T, error) {
	var kept T
	if err := writeNew(file, value); err != nil {
		return kept, err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return kept, err
	}
	err = json.Unmarshal(text, &kept)
	return kept, err
}

func writeNew(file string, value any) error {
	dir, err := os.Open(filepath.Dir(file))
	if err != nil {
		return err
	}
	defer dir.Close()
	draft, err := os.CreateTemp(dir.Name(), "draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.NewEncoder(draft).Encode(value), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// A link appears whole or not at all, and of two workers only one can make it.
	if err := os.Link(draft.Name(), file); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return dir.Sync()
}
