package bob

import (
	"errors"
	"fmt"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/pix"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Move implements ledger.Payment.
func (t *transaction) Move(change control.StatusChange) error {
	name, err := text.Choose(change.Status, statusNames)
	if err != nil {
		return fmt.Errorf("the status %w", err)
	}
	if change.Stage != "" {
		return errors.New("a Bob transaction has no stage")
	}
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	switch next, allowed := statusNamed(name), statuses[t.status].next; {
	case t.status.leadsTo(next):
		t.become(next, t.account.now())
		return nil
	case len(allowed) == 0:
		return fmt.Errorf("the transaction is %s, which is final", t.status)
	default:
		return fmt.Errorf("a transaction cannot go from %s to %s, only to %s", t.status, next, strings.Join(namesOf(allowed...), ", "))
	}
}

// Brief implements ledger.Payment.
func (t *transaction) Brief() ledger.Brief {
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	return ledger.Brief{
		ID: t.id, API: apiName, Status: t.status.String(), Key: t.key, Standing: t.status.standing(), Origin: t.origin(),
		Created: t.created.time(), Changed: t.updated.time(),
	}
}

// Amount implements ledger.Payment.
func (t *transaction) Amount() string { return pix.Amount(t.cents) }

// Aliases implements ledger.Payment.
func (t *transaction) Aliases() []string {
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	aliases := []string{t.externalID.String()}
	if s := t.session(); s != nil {
		aliases = append(aliases, s.id, t.hosted.token)
	}
	return aliases
}

func (t *transaction) origin() control.Origin {
	switch {
	case t.source == preloaded:
		return control.FromFixtures
	case t.source == otherBuyer:
		return control.FromOthers
	case t.session() != nil:
		return control.FromCheckout
	default:
		return control.FromAPI
	}
}

// View implements ledger.Payment.
func (t *transaction) View() control.Payment {
	o, aliases := orderIn(t.body), t.Aliases()
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	return control.Payment{
		ID: t.id, Aliases: aliases, API: apiName, Account: t.account.caller.Account,
		Status: t.status.String(), Next: namesOf(statuses[t.status].next...),
		Amount: t.Amount(), Currency: "BRL", Key: t.key, Reference: o.product(), Customer: o.Customer.Value.Name.Value,
		Method: t.method.String(), PixCode: t.issuedPixCode(), Origin: t.origin(), CreatedAt: t.created.time(),
		History: t.trail.History(
			control.StatusAt{Status: t.first.String(), At: t.created.time()}, control.StatusAt{Status: t.status.String(), At: t.updated.time()}),
	}
}
