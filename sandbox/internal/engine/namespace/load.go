package namespace

import (
	"errors"
	"fmt"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
)

var errNoClient = errors.New("then.restartClient needs a program that the sandbox started: use `paysandbox run` without --url")

func (n *Namespace) loadStartUpState() error {
	for _, file := range n.config.Fixtures {
		if err := n.LoadFixtures(file); err != nil {
			return err
		}
	}
	if n.Name != Default || n.config.Scenario == nil {
		return nil
	}
	// The namespace's seed has already taken the scenario's into account.
	started := *n.config.Scenario
	started.Seed = nil
	return n.LoadScenario(&started)
}

// LoadFixtures applies every section of a file, or none.
func (n *Namespace) LoadFixtures(file accounts.File) error {
	n.loading.Lock()
	defer n.loading.Unlock()
	return n.loadFixtures(file)
}

func (n *Namespace) loadFixtures(file accounts.File) error {
	var steps []func()
	room := n.Ledger.Room()
	for _, api := range n.config.APIs {
		section, given := file[api.Name]
		if !given {
			continue
		}
		apply, payments, err := n.services[api].Load(section)
		if err != nil {
			return err
		}
		if room -= payments; payments > 0 && room < 0 {
			return fmt.Errorf("the fixtures pass the limit of %d payments in a namespace; raise --max-payments", n.Ledger.Limit())
		}
		steps = append(steps, apply)
	}
	for _, apply := range steps {
		apply()
	}
	return nil
}

// LoadScenario replaces the rules and the expectations, and loads the scenario's fixtures, or does
// nothing. Payments and the journal stay.
func (n *Namespace) LoadScenario(loaded *scenario.Scenario) error {
	n.loading.Lock()
	defer n.loading.Unlock()
	if err := n.Faults.Fits(len(loaded.Faults)); err != nil {
		return err
	}
	for _, rule := range loaded.Faults {
		if err := n.canCarryOut(rule); err != nil {
			return err
		}
	}
	if err := n.loadFixtures(loaded.Fixtures); err != nil {
		return err
	}
	n.Faults.Replace(loaded.Faults, loaded.Seed)
	n.scenario = loaded
	return nil
}

// AddFault arms one more rule.
func (n *Namespace) AddFault(rule *fault.Rule) (control.Fault, error) {
	if err := n.canCarryOut(rule); err != nil {
		return control.Fault{}, err
	}
	return n.Faults.Add(rule)
}

func (n *Namespace) canCarryOut(rule *fault.Rule) error {
	if rule.Then.RestartClient && n.RestartClient == nil {
		return errNoClient
	}
	return nil
}
