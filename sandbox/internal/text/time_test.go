package text

import (
	"testing"
	"time"
)

func TestAppendTimeKeepsItsZeros(t *testing.T) {
	for nanoseconds, want := range map[int]string{0: "000", 7_000_000: "007", 120_000_000: "120", 999_999_999: "999"} {
		instant := time.Date(2026, 8, 31, 9, 0, 5, nanoseconds, time.FixedZone("", -3*3600))
		if got := string(AppendTime([]byte("at "), instant)); got != "at 2026-08-31T12:00:05."+want+"Z" {
			t.Errorf("%d ns: got %s", nanoseconds, got)
		}
	}
}
