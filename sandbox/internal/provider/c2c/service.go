package c2c

import (
	"slices"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/idempotency"
)

// defaultMerchant is the account whose credentials a namespace hands out.
const defaultMerchant = "demo"

// service is C2C in one namespace. Its lock covers every merchant, scope and order.
type service struct {
	env provider.Env

	mu        sync.Mutex
	merchants map[string]*merchant // by name
	apiKeys   map[string]*scope    // the keys that merchants have now
}

// merchant is what outlives a change of settings.
type merchant struct {
	service    *service
	settings   *merchantSettings
	references map[string]*order // the holder of each merchantOrderRef (REF-2)
	// scopes has every API key that the merchant ever had, so one that comes back finds its orders.
	scopes map[string]*scope
}

// scope is what C2C remembers for one API key (IDEM-8).
type scope struct {
	merchant *merchant
	caller   provider.Caller
	settings *keySettings
	keys     idempotency.Table[*order]
	bindings bindings
}

func open(env provider.Env) provider.Service {
	return &service{env: env, merchants: map[string]*merchant{}, apiKeys: map[string]*scope{}}
}

func (s *service) Identify(credential string) *provider.Caller {
	if scope, _ := s.find(credential); scope != nil {
		return &scope.caller
	}
	return nil
}

// find returns an API key's scope, or nil, and its settings as they are now.
func (s *service) find(credential string) (*scope, *keySettings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	scope := s.apiKeys[credential]
	if scope == nil {
		return nil, nil
	}
	return scope, scope.settings
}

// Variables prefers a key that takes any signature, since a merchant's code signs as the real C2C asks.
func (s *service) Variables() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	variables := map[string]string{}
	merchant := s.merchants[defaultMerchant]
	if merchant == nil {
		return variables
	}
	enabled := slices.DeleteFunc(slices.Clone(merchant.settings.Keys), func(key keySettings) bool { return key.Disabled })
	if len(enabled) == 0 {
		return variables
	}
	open := slices.IndexFunc(enabled, func(key keySettings) bool { return key.SigningSecret == "" })
	variables[keyVariable] = enabled[max(open, 0)].Key + s.env.Suffix
	// Signing code needs some secret, even for a key that verifies nothing.
	variables[secretVariable] = "unverified"
	if signed := slices.IndexFunc(enabled, func(key keySettings) bool { return key.SigningSecret != "" }); signed >= 0 {
		variables[secretVariable] = enabled[signed].SigningSecret
	}
	return variables
}

// lock takes the service's lock, and returns it for the caller to release.
func (s *scope) lock() *sync.Mutex {
	mu := &s.merchant.service.mu
	mu.Lock()
	return mu
}
