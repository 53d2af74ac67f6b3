package fault

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// Set is the armed rules of a namespace. It is safe for concurrent use, and calls nothing outside
// itself but Subject.Admits.
type Set struct {
	limit int
	size  atomic.Int32 // lets a request pass without the lock when nothing is armed
	// changes counts the changes of a payment's status.
	changes atomic.Int64

	mu     sync.Mutex
	seed   uint64
	rules  []*armed
	added  int // numbers the rules
	seeded int // numbers the random streams since the seed was set
	closed bool
}

type armed struct {
	*Rule
	id         string
	chance     *rand.Rand
	firstMatch time.Time
	byAPI      map[string]*tally
	// changes is the set's count when the rule was armed.
	changes int64
	fired   int
	held    atomic.Int32
	gate    *gate
}

type tally struct {
	skipped, fired int
	key            string // of the first firing
}

// NewSet returns a set with room for limit rules. The seed drives their probabilities.
func NewSet(limit int, seed int64) *Set { return &Set{limit: limit, seed: uint64(seed)} }

// Empty reports whether no rule is armed.
func (s *Set) Empty() bool { return s.size.Load() == 0 }

// NoteChange tells the set that a payment's status has changed. It is safe under any lock.
func (s *Set) NoteChange() { s.changes.Add(1) }

// Fits returns an error if that many rules are more than the set takes.
func (s *Set) Fits(count int) error {
	if count > s.limit {
		return fmt.Errorf("a namespace takes at most %d fault rules; remove spent ones, or raise --max-rules", s.limit)
	}
	return nil
}

// Add arms a rule after the others.
func (s *Set) Add(rule *Rule) (control.Fault, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.Fits(len(s.rules) + 1); err != nil {
		return control.Fault{}, err
	}
	return s.arm(rule).view(), nil
}

func (s *Set) arm(rule *Rule) *armed {
	s.added++
	s.seeded++
	added := &armed{
		Rule: rule, id: "fault_" + strconv.Itoa(s.added), byAPI: map[string]*tally{}, gate: newGate(),
		changes: s.changes.Load(), chance: rand.New(rand.NewPCG(s.seed, uint64(s.seeded))),
	}
	if !s.closed {
		s.rules = append(s.rules, added)
		s.size.Add(1)
	}
	return added
}

// Replace releases and removes every rule, and arms the given ones, which must fit. A seed, if
// given, restarts the random streams.
func (s *Set) Replace(rules []*Rule, seed *int64) {
	s.mu.Lock()
	removed := s.rules
	s.rules = nil
	s.size.Store(0)
	if seed != nil {
		s.seed, s.seeded = uint64(*seed), 0
	}
	for _, rule := range rules {
		s.arm(rule)
	}
	s.mu.Unlock()
	for _, rule := range removed {
		s.release(rule)
	}
}

// Close ends every wait, and keeps any rule from being armed again.
func (s *Set) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.Replace(nil, nil)
}

// Remove releases a rule and removes it. It reports whether there was one.
func (s *Set) Remove(id string) bool {
	s.mu.Lock()
	rule := s.find(id)
	s.rules = slices.DeleteFunc(s.rules, func(other *armed) bool { return other == rule })
	s.size.Store(int32(len(s.rules)))
	s.mu.Unlock()
	if rule != nil {
		s.release(rule)
	}
	return rule != nil
}

// Release ends the waits of all that has fired a rule so far, and returns once each has woken.
func (s *Set) Release(id string) (control.Fault, bool) {
	s.mu.Lock()
	rule := s.find(id)
	s.mu.Unlock()
	if rule == nil {
		return control.Fault{}, false
	}
	s.release(rule)
	s.mu.Lock()
	defer s.mu.Unlock()
	return rule.view(), true
}

func (s *Set) release(rule *armed) {
	s.mu.Lock()
	passed := rule.gate
	rule.gate = newGate()
	s.mu.Unlock()
	passed.open()
}

func (s *Set) find(id string) *armed {
	if i := slices.IndexFunc(s.rules, func(rule *armed) bool { return rule.id == id }); i >= 0 {
		return s.rules[i]
	}
	return nil
}

// List returns the rules in the order they are tried.
func (s *Set) List() []control.Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	views := make([]control.Fault, len(s.rules))
	for i, rule := range s.rules {
		views[i] = rule.view()
	}
	return views
}

func (a *armed) view() control.Fault {
	return control.Fault{ID: a.id, Rule: a.Rule.Rule, Fired: a.fired, Held: int(a.held.Load())}
}

// Fire returns the first live rule that fires on the subject at that point, or nil.
func (s *Set) Fire(point control.Point, subject Subject) *Firing {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for _, rule := range s.rules {
		if rule.At == point && rule.Matches(subject) && (subject.Admits == nil || subject.Admits(rule.Rule)) &&
			(!rule.Match.AfterChange || s.changes.Load() > rule.changes) && rule.fires(subject, now) {
			return &Firing{Rule: rule.Rule, id: rule.id, held: &rule.held, gate: rule.gate}
		}
	}
	return nil
}

// fires counts a match, and decides whether this one fires.
func (a *armed) fires(subject Subject, now time.Time) bool {
	if a.firstMatch.IsZero() {
		a.firstMatch = now
	}
	count := a.byAPI[subject.API]
	if count == nil {
		count = &tally{}
		a.byAPI[subject.API] = count
	}
	age := control.Duration(now.Sub(a.firstMatch))
	switch {
	case control.Times(count.fired) == a.Times,
		a.SameKey && count.fired > 0 && subject.Key != count.key,
		age < a.Window.From,
		a.Window.Until != 0 && age >= a.Window.Until:
		return false
	case count.skipped < a.Skip:
		count.skipped++
		return false
	case a.Probability != nil && a.chance.Float64() >= *a.Probability:
		return false
	}
	count.fired++
	count.key = subject.Key
	a.fired++
	return true
}
