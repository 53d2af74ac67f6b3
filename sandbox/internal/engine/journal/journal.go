// Package journal records a namespace's provider requests, from arrival to end. It is bounded in
// entries and in bytes, and drops the oldest first.
package journal

import (
	"context"
	"slices"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/changes"
)

// entryOverhead is about what an Entry takes beside the text it points to.
const entryOverhead = 400

// Journal is safe for concurrent use.
type Journal struct {
	maxEntries, maxBytes int
	headers              sharedHeaders

	mu      sync.Mutex
	entries []*Entry // oldest first, with consecutive IDs
	bytes   int
	last    ID
	running map[ID]*Entry
	loss    Loss
	changed changes.Signal
}

// New returns an empty journal.
func New(maxEntries, maxBytes int) *Journal {
	return &Journal{maxEntries: maxEntries, maxBytes: maxBytes, running: map[ID]*Entry{}}
}

// Add gives an entry its ID and its first running part. From then on only Update may change it.
func (j *Journal) Add(entry *Entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.last++
	entry.ID, entry.Parts = j.last, 1
	j.entries = append(j.entries, entry)
	j.running[entry.ID] = entry
	j.account(entry)
}

// Update changes an entry. The change gets the ID of the latest arrival, and must not block.
func (j *Journal) Update(entry *Entry, change func(entry *Entry, latest ID)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	position := j.position(entry.ID)
	if !entry.Running() {
		// Snapshots share finished entries, so a late correction goes into a copy.
		if position < 0 {
			return
		}
		entry = new(*j.entries[position])
		j.entries[position] = entry
	}
	change(entry, j.last)
	if !entry.Running() {
		delete(j.running, entry.ID)
		if position < 0 {
			j.loss.add(entry)
		}
	}
	if position >= 0 {
		j.account(entry)
	}
	j.changed.Tell()
}

// position is negative for an entry that was dropped.
func (j *Journal) position(id ID) int { return len(j.entries) - 1 - int(j.last-id) }

func (j *Journal) account(entry *Entry) {
	size := entryOverhead + len(entry.Target) + len(entry.Header) + len(entry.Key) + len(entry.Operation) +
		len(entry.Body) + len(entry.Answer.Body) + len(entry.Answer.Hint)
	j.bytes += size - int(entry.size)
	entry.size = int32(size)
	for len(j.entries) > j.maxEntries || j.bytes > j.maxBytes && len(j.entries) > 1 {
		j.bytes -= int(j.entries[0].size)
		if !j.entries[0].Running() {
			j.loss.add(j.entries[0])
		}
		j.entries[0] = nil
		j.entries = j.entries[1:]
	}
}

// Snapshot is the journal at one instant. Nothing changes its entries.
type Snapshot struct {
	// Entries is oldest first, with consecutive IDs.
	Entries []*Entry
	// Dropped is the ID of the newest entry that was dropped, or zero.
	Dropped ID
	Loss    Loss
}

// After returns the entries that arrived after the given one.
func (s Snapshot) After(id ID) []*Entry {
	return s.Entries[min(int(max(id, s.Dropped)-s.Dropped), len(s.Entries)):]
}

// Snapshot returns the present entries.
func (j *Journal) Snapshot() Snapshot {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries, loss := slices.Clone(j.entries), j.loss
	for id, entry := range j.running {
		if position := j.position(id); position >= 0 {
			entries[position] = new(*entry)
		} else {
			loss.add(entry)
		}
	}
	return Snapshot{Entries: entries, Dropped: j.last - ID(len(entries)), Loss: loss}
}

// Latest returns the ID of the latest arrival.
func (j *Journal) Latest() ID {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.last
}

// Idle reports whether no request is running.
func (j *Journal) Idle() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.running) == 0
}

// Calm reports whether every request is done or held.
func (j *Journal) Calm() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, entry := range j.running {
		if !entry.Held() {
			return false
		}
	}
	return true
}

// Await calls done now and after each Update, until it returns true or the context ends.
func (j *Journal) Await(ctx context.Context, done func() bool) { j.changed.Await(ctx, done) }

// Find returns a copy of an entry, unless it was dropped or has not arrived.
func (j *Journal) Find(id ID) (Entry, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if id > j.last || j.position(id) < 0 {
		return Entry{}, false
	}
	return *j.entries[j.position(id)], true
}
