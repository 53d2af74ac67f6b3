package explore

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// Budget bounds a search by its branches or by its time. Exactly one of the two is set.
type Budget struct {
	Branches int
	Time     control.Duration
}

// UnmarshalText reads a count such as 200, or a duration such as 5m.
func (b *Budget) UnmarshalText(given []byte) (err error) {
	*b = Budget{}
	if b.Branches, err = strconv.Atoi(strings.TrimSpace(string(given))); err != nil {
		b.Branches, err = 0, b.Time.UnmarshalText(given)
	}
	if err != nil || b.Branches <= 0 && b.Time == 0 {
		return fmt.Errorf("%q is neither a number of branches, such as 200, nor a time, such as 5m", given)
	}
	return nil
}

// allows returns how many of the wanted branches may yet be tried.
func (b Budget) allows(wanted, tried int, elapsed time.Duration) int {
	switch {
	case b.Time == 0:
		return min(wanted, b.Branches-tried)
	case elapsed < time.Duration(b.Time):
		return wanted
	default:
		return 0
	}
}

// Shard is one of Count equal parts of a search. Index counts from 1.
type Shard struct{ Index, Count int }

// UnmarshalText reads I/N.
func (s *Shard) UnmarshalText(given []byte) error {
	index, count, _ := strings.Cut(string(given), "/")
	s.Index, _ = strconv.Atoi(strings.TrimSpace(index))
	s.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("%q is not I/N with I from 1 to N, such as 2/4", given)
	}
	return nil
}

// take deals out the first faults. What follows from one stays with it, so no run is made twice.
func (s Shard) take(roots []branch) (own []branch) {
	for i, root := range roots {
		if i%s.Count == s.Index-1 {
			own = append(own, root)
		}
	}
	return own
}
