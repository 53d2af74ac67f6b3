package namespace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// A namespace's credentials are the fixtures' own, followed by suffixMark and a random tag.
const (
	suffixMark = "_ns"
	tagLength  = 12
)

// The errors that a caller may want to tell apart.
var (
	ErrUnknown = errors.New("no such namespace")
	ErrTaken   = errors.New("the name is taken")
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

const maxNameLength = 128

// Registry holds a sandbox's namespaces. It is safe for concurrent use.
type Registry struct {
	config Config

	mu       sync.RWMutex
	names    []string // oldest first
	byName   map[string]*Namespace
	bySuffix map[string]*Namespace
	unnamed  int // how many names it has picked
	closed   bool
}

// NewRegistry starts with the default namespace.
func NewRegistry(config Config) (*Registry, error) {
	config.Limits = config.Limits.OrDefaults()
	if config.Seed == nil && config.Scenario != nil {
		config.Seed = config.Scenario.Seed
	}
	r := &Registry{config: config, byName: map[string]*Namespace{}, bySuffix: map[string]*Namespace{}}
	if _, err := r.add(Default, ""); err != nil {
		return nil, err
	}
	return r, nil
}

// APIs returns what the sandbox serves.
func (r *Registry) APIs() provider.APIs { return r.config.APIs }

// Create makes a namespace with fresh credentials. With an empty name it picks one.
func (r *Registry) Create(name string) (*Namespace, error) {
	// The tag ignores the seed: credentials of a deleted namespace must never lead to a later one.
	tag := strings.ToLower(rand.Text()[:tagLength])
	if name == "" {
		name = r.nextName()
	}
	if len(name) > maxNameLength || !validName.MatchString(name) {
		return nil, fmt.Errorf("name: %q must be at most %d letters, digits, dots, hyphens and underscores, and start with a letter or digit",
			text.Clip(name, maxNameLength), maxNameLength)
	}
	return r.add(name, suffixMark+tag)
}

// nextName counts, because ids follow from the seed and the name: a random one would undo --seed.
func (r *Registry) nextName() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		r.unnamed++
		if name := fmt.Sprint("ns-", r.unnamed); r.byName[name] == nil {
			return name
		}
	}
}

func (r *Registry) add(name, suffix string) (*Namespace, error) {
	relay := webhook.NewRelay(webhook.Poster{AllowHosts: r.config.AllowWebhookHosts})
	return r.install(name, suffix, relay, func() error {
		if r.byName[name] != nil {
			return fmt.Errorf("namespace %q: %w", name, ErrTaken)
		}
		if limit := r.config.Limits.Namespaces; len(r.names) >= limit {
			return fmt.Errorf("the sandbox holds its limit of %d namespaces; delete some, or raise --max-namespaces", limit)
		}
		r.names = append(r.names, name)
		return nil
	})
}

// Reset swaps a namespace for one in the start-up state, with the same credentials.
func (r *Registry) Reset(old *Namespace) error {
	_, err := r.install(old.Name, old.suffix, old.Relay, func() error {
		if r.bySuffix[old.suffix] == nil {
			return unknown(old.Name)
		}
		return nil
	})
	return err
}

// install opens a namespace outside the lock, since fixtures may take a while, and puts it in place
// if admit, which runs under the lock, agrees. Whichever namespace is left over is closed.
func (r *Registry) install(name, suffix string, relay *webhook.Relay, admit func() error) (*Namespace, error) {
	fresh, err := open(&r.config, name, suffix, relay)
	if err != nil {
		return nil, err
	}
	leftOver := fresh
	r.mu.Lock()
	if r.closed {
		err = errors.New("the sandbox is shutting down")
	} else if err = admit(); err == nil {
		leftOver = r.byName[name]
		r.byName[name], r.bySuffix[suffix] = fresh, fresh
	}
	r.mu.Unlock()
	if leftOver != nil {
		leftOver.close()
	}
	return fresh, err
}

// Delete closes a namespace and forgets it.
func (r *Registry) Delete(name string) error {
	if name == Default {
		return errors.New("the default namespace cannot be deleted; reset it instead")
	}
	r.mu.Lock()
	gone := r.byName[name]
	if gone != nil {
		delete(r.byName, name)
		delete(r.bySuffix, gone.suffix)
		r.names = slices.DeleteFunc(r.names, func(other string) bool { return other == name })
	}
	r.mu.Unlock()
	if gone == nil {
		return unknown(name)
	}
	gone.close()
	return nil
}

// Get returns a namespace by name.
func (r *Registry) Get(name string) (*Namespace, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if found := r.byName[name]; found != nil {
		return found, nil
	}
	return nil, unknown(name)
}

func unknown(name string) error {
	return fmt.Errorf("%w: %q", ErrUnknown, text.Clip(name, maxNameLength))
}

// All returns the namespaces, oldest first.
func (r *Registry) All() []*Namespace {
	r.mu.RLock()
	defer r.mu.RUnlock()
	all := make([]*Namespace, len(r.names))
	for i, name := range r.names {
		all[i] = r.byName[name]
	}
	return all
}

// Route returns the namespace of an API key or token, and the credential without its suffix.
// A key without a suffix belongs to the default namespace, unless only one other has loaded it.
func (r *Registry) Route(api *provider.API, credential string) (*Namespace, string) {
	bare := max(0, len(credential)-len(suffixMark)-tagLength)
	r.mu.RLock()
	tagged, fallback, alone := r.bySuffix[credential[bare:]], r.byName[Default], len(r.names) == 1
	r.mu.RUnlock()
	if tagged != nil {
		return tagged, credential[:bare]
	}
	if alone || fallback.Service(api).Identify(credential) != nil {
		return fallback, credential
	}
	owners := slices.DeleteFunc(r.All(), func(n *Namespace) bool { return n.Service(api).Identify(credential) == nil })
	if len(owners) == 1 {
		return owners[0], credential
	}
	return fallback, credential
}

// Close ends every wait in every namespace, and returns when their requests are done or ctx ends.
func (r *Registry) Close(ctx context.Context) {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	all := r.All()
	for _, n := range all {
		n.close()
	}
	for _, n := range all {
		n.Journal.Await(ctx, n.Journal.Idle)
	}
}
