package journal

import (
	"slices"
	"testing"
)

func ids(entries []*Entry) (ids []ID) {
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

func TestItIsBoundedInEntriesAndInBytes(t *testing.T) {
	for name, j := range map[string]*Journal{"entries": New(3, 1<<20), "bytes": New(100, 3*(entryOverhead+1000))} {
		first := &Entry{Body: make([]byte, 1000)}
		j.Add(first)
		for range 9 {
			j.Add(&Entry{Body: make([]byte, 1000)})
		}
		j.Update(first, func(entry *Entry, _ ID) { entry.Answer.Body = make([]byte, 1<<20) })

		snapshot := j.Snapshot()
		if got := ids(snapshot.Entries); !slices.Equal(got, []ID{8, 9, 10}) || snapshot.Dropped != 7 {
			t.Errorf("%s: kept %v, dropped up to %v", name, got, snapshot.Dropped)
		}
		if got := ids(snapshot.After(8)); !slices.Equal(got, []ID{9, 10}) || len(snapshot.After(2)) != 3 || len(snapshot.After(99)) != 0 {
			t.Errorf("%s: after 8 came %v", name, got)
		}
		if _, found := j.Find(7); found {
			t.Errorf("%s: found a dropped entry", name)
		}
	}
}

func TestASnapshotNeverChanges(t *testing.T) {
	j, entry := New(10, 1<<20), &Entry{}
	j.Add(entry)
	running := j.Snapshot()
	j.Update(entry, func(entry *Entry, _ ID) { entry.Parts, entry.Payment = 0, "first" })
	done := j.Snapshot()
	j.Update(entry, func(entry *Entry, _ ID) { entry.Payment = "corrected" })

	got := []string{running.Entries[0].Payment, done.Entries[0].Payment, j.Snapshot().Entries[0].Payment}
	if !slices.Equal(got, []string{"", "first", "corrected"}) || !j.Idle() {
		t.Errorf("got %q", got)
	}
}
