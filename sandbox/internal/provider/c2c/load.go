package c2c

import (
	"errors"
	"fmt"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/idempotency"
)

func (s *service) Load(parsed provider.Fixtures) (apply func(), payments int, err error) {
	merchants, _ := parsed.([]*merchantSettings)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkOwners(merchants); err != nil {
		return nil, 0, err
	}
	for _, settings := range merchants {
		if err := s.checkOrders(settings); err != nil {
			return nil, 0, err
		}
		payments += len(settings.Orders) + settings.Generate
	}
	return func() {
		for _, merchant := range s.install(merchants) {
			merchant.generate()
		}
	}, payments, nil
}

// checkOwners makes sure that each API key will have one merchant.
func (s *service) checkOwners(merchants []*merchantSettings) error {
	listed := map[string]bool{}
	for _, settings := range merchants {
		if listed[settings.Name] {
			return settings.node.At("name").Errorf("the merchant %q is listed twice", settings.Name)
		}
		listed[settings.Name] = true
	}
	owners := map[string]string{}
	for key, scope := range s.apiKeys {
		if !listed[scope.caller.Account] {
			owners[key] = scope.caller.Account
		}
	}
	for _, settings := range merchants {
		for i, key := range settings.Keys {
			if owner, taken := owners[key.Key]; taken {
				return settings.errorAt("keys", i, "key", fmt.Errorf("already belongs to the merchant %q", owner))
			}
			owners[key.Key] = settings.Name
		}
	}
	return nil
}

// checkOrders refuses a listed order whose idempotency key or reference another order has.
func (s *service) checkOrders(settings *merchantSettings) error {
	const advice = "; if this file is loaded already, reset the sandbox first"
	existing := s.merchants[settings.Name]
	if existing == nil {
		existing = &merchant{}
	}
	keys, references := map[[2]string]bool{}, map[string]bool{}
	for i, listed := range settings.Orders {
		key, holds := [2]string{listed.APIKey, listed.IdempotencyKey}, listed.Status.holdsReference()
		switch {
		case listed.IdempotencyKey != "" && keys[key]:
			return settings.errorAt("orders", i, "idempotencyKey", errors.New("belongs to an order listed above"))
		case existing.scopes[listed.APIKey].uses(listed.IdempotencyKey):
			return settings.errorAt("orders", i, "idempotencyKey", errors.New("belongs to an order in the sandbox"+advice))
		case holds && references[listed.MerchantOrderRef]:
			return settings.errorAt("orders", i, "merchantOrderRef", errors.New("is held by an order listed above"))
		case holds && existing.references[listed.MerchantOrderRef] != nil:
			return settings.errorAt("orders", i, "merchantOrderRef", errors.New("is held by an order in the sandbox"+advice))
		}
		keys[key] = true
		references[listed.MerchantOrderRef] = references[listed.MerchantOrderRef] || holds
	}
	return nil
}

// uses reports whether an idempotency key is claimed or bound. A nil scope uses none.
func (s *scope) uses(key string) bool {
	if s == nil {
		return false
	}
	state, _ := s.keys.Lookup(key)
	return state != idempotency.Free
}

// install puts settings, API keys and listed orders in place, in one step.
func (s *service) install(merchants []*merchantSettings) (installed []*merchant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, settings := range merchants {
		if s.merchants[settings.Name] == nil {
			s.merchants[settings.Name] = &merchant{service: s, references: map[string]*order{}, scopes: map[string]*scope{}}
		}
		merchant := s.merchants[settings.Name]
		merchant.configure(settings)
		installed = append(installed, merchant)
	}
	clear(s.apiKeys)
	for _, merchant := range s.merchants {
		for _, key := range merchant.settings.Keys {
			s.apiKeys[key.Key] = merchant.scopes[key.Key]
		}
	}
	return installed
}

func (m *merchant) configure(settings *merchantSettings) {
	m.settings = settings
	for i, key := range settings.Keys {
		if m.scopes[key.Key] == nil {
			caller := provider.Caller{Account: settings.Name, Scope: fmt.Sprintf("%s#%d", settings.Name, len(m.scopes)+1)}
			m.scopes[key.Key] = &scope{merchant: m, caller: caller}
		}
		m.scopes[key.Key].settings = &settings.Keys[i]
	}
	for _, listed := range settings.Orders {
		scope := m.scopes[listed.APIKey]
		if scope.uses(listed.IdempotencyKey) {
			listed.IdempotencyKey = "" // a request took the key since Load looked, and keeps it
		}
		scope.add(order{
			key:       listed.IdempotencyKey,
			legacy:    listed.Legacy,
			raw:       listed.raw,
			reference: listed.MerchantOrderRef,
			status:    listed.Status,
			stage:     listed.Stage,
			origin:    control.FromFixtures,
		})
	}
}

// generate adds made-up orders that the merchant's settings allow. It takes the lock for each, so
// that a large count holds up no request.
func (m *merchant) generate() {
	s, settings := m.service, m.settings
	if settings.Generate == 0 {
		return
	}
	s.mu.Lock()
	generator, scope := fixtures.New(s.env.Rand.Uint64()), m.scopes[settings.Keys[0].Key]
	s.mu.Unlock()
	for made := 0; made < settings.Generate; {
		next := generator.C2CDeposit
		if made%4 == 3 {
			next = generator.C2CWithdrawal
		}
		request := next(func(request *fixtures.C2COrder) { settings.fit(request, made) })
		draft := order{raw: request.JSON(), reference: request.MerchantOrderRef, status: pending, origin: control.FromFixtures}
		s.mu.Lock()
		if m.references[draft.reference] == nil {
			scope.add(draft)
			made++
		}
		s.mu.Unlock()
	}
}

// fit bends the nth generated order to the merchant's limits and lists.
func (m *merchantSettings) fit(request *fixtures.C2COrder, n int) {
	request.SigningSecret = "" // no one verifies it
	if len(m.WalletTypes) > 0 {
		request.WalletType = m.WalletTypes[n%len(m.WalletTypes)]
	}
	if len(m.Currencies) > 0 {
		request.Currency = m.Currencies[n%len(m.Currencies)]
	}
	switch amount := numberValue(request.Amount).decimal(); {
	case !m.MinAmount.absent() && amount.LessThan(m.MinAmount.decimal()):
		request.Amount = m.MinAmount.text
	case !m.MaxAmount.absent() && amount.GreaterThan(m.MaxAmount.decimal()):
		request.Amount = m.MaxAmount.text
	}
}
