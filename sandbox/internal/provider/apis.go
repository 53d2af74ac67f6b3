package provider

import "github.com/paysandbox/paysandbox/sandbox/internal/text"

// APIs lists what a sandbox serves.
type APIs []*API

// Names returns each API's Name.
func (l APIs) Names() []string {
	names := make([]string, len(l))
	for i, api := range l {
		names[i] = api.Name
	}
	return names
}

// Find returns the API that a user named, or an error with the likely spelling.
func (l APIs) Find(name string) (*API, error) {
	name, err := text.Choose(name, l.Names())
	for _, api := range l {
		if api.Name == name {
			return api, nil
		}
	}
	return nil, err
}
