package bob

import (
	"encoding/binary"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// service is Bob's state in one namespace.
type service struct {
	provider.Env

	mu       sync.Mutex
	projects map[string]*project
	keys     map[string]apiKey
	// Tokens and secrets that route a request are kept without the namespace's suffix.
	pages         map[string]*transaction  // by the token of a buyer's page
	tokenizations map[string]*tokenization // by client secret
	cardTokens    map[string]*cardToken    // by token, as a create's body holds it
}

func open(env provider.Env) provider.Service {
	return &service{
		Env:      env,
		projects: map[string]*project{}, keys: map[string]apiKey{}, pages: map[string]*transaction{},
		tokenizations: map[string]*tokenization{}, cardTokens: map[string]*cardToken{},
	}
}

func (s *service) Identify(credential string) *provider.Caller {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key, ok := s.keys[credential]; ok {
		return &key.account.caller
	}
	return nil
}

func (s *service) Handle(r *provider.Request) provider.Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r.Route.Name {
	case routeCheckoutStatus:
		return done(s.checkoutStatus(r))
	case routeCheckoutPage, routeChallengePage:
		return done(s.servePage(r))
	case routeCardToken:
		return done(s.mintCardToken(r))
	case routePreflight:
		return done(allowMinting())
	}
	a, refused := s.authenticate(r)
	if refused != nil {
		return refused.step(r)
	}
	switch r.Route.Name {
	case routeCreate:
		return a.create(r)
	case routeCheckout:
		return a.createCheckout(r)
	case routeTokenization:
		return a.createTokenization(r)
	case routeRead:
		return done(a.readTransaction(r))
	case routeList:
		return done(a.listTransactions(r))
	case routePay:
		return done(a.payTransaction(r))
	case routeCustomer:
		return done(a.readCustomer(r))
	case routeCustomers:
		return done(a.listCustomers(r))
	default:
		return done(a.readStore())
	}
}

func done(answer provider.Response) provider.Step { return provider.Step{Response: answer} }

// unlocked runs slow work that needs no state. The caller holds the lock, and holds it again after.
// While another client sends 1 MB bodies, a small create takes 0.2 ms with this and 12 ms without.
func (s *service) unlocked(work func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	work()
}

func (s *service) now() instant { return instantOf(s.Clock.Now()) }

// newID returns a prefix and 24 random lower-case letters and digits.
func (s *service) newID(prefix string) string {
	const alphabet, perDraw, draws = "0123456789abcdefghijklmnopqrstuvwxyz", 12, 2
	var id strings.Builder
	id.Grow(len(prefix) + draws*perDraw)
	id.WriteString(prefix)
	for range draws {
		bits := s.Rand.Uint64()
		for range perDraw {
			id.WriteByte(alphabet[bits%36])
			bits /= 36
		}
	}
	return id.String()
}

func (s *service) newUUID() (id uuid.UUID) {
	const version4, variantRFC = 0x4 << 12, 0b10 << 62
	binary.BigEndian.PutUint64(id[:8], s.Rand.Uint64()&^(0xf<<12)|version4)
	binary.BigEndian.PutUint64(id[8:], s.Rand.Uint64()>>2|variantRFC)
	return id
}
