package cli

import "testing"

func TestALargeHeapGetsLessHeadroom(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, headroom: 100, 2 * headroom: 50, 8 << 30: 20} {
		if got := gcPercent(live); got != want {
			t.Errorf("%d live bytes: got %d, want %d", live, got, want)
		}
	}
}
