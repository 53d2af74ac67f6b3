package history

import (
	"hash/maphash"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// look is a hash of one of an order's fingerprints, and of its account: orders look alike only within one.
type look uint64

var lookSeed = maphash.MakeSeed()

// looksOf returns an attempt's looks, the closest first: all its fingerprints at once, then each.
// It keeps them, since a large body may be asked for many times.
func looksOf(a *Attempt) []look {
	if a.looks != nil {
		return a.looks
	}
	fingerprints := a.API.Describe(a.Body).Likeness
	if len(fingerprints) > 1 {
		fingerprints = slices.Insert(fingerprints, 0, strings.Join(fingerprints, "\x00"))
	}
	a.looks = make([]look, len(fingerprints))
	for i, fingerprint := range fingerprints {
		a.looks[i] = look(maphash.Comparable(lookSeed, [...]string{a.API.Name, a.Caller.Account, fingerprint}))
	}
	return a.looks
}

// readLooks calls looksOf on every core. With two, that takes a quarter off the verdict on 100,000 lost answers.
func readLooks(attempts []*Attempt) {
	var readers sync.WaitGroup
	for part := range slices.Chunk(attempts, 1000+len(attempts)/runtime.GOMAXPROCS(0)) {
		readers.Go(func() {
			for _, a := range part {
				looksOf(a)
			}
		})
	}
	readers.Wait()
}
