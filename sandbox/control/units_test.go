package control

import (
	"testing"
	"time"
)

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	const refused, day = -1, 24 * time.Hour
	for typed, want := range map[string]time.Duration{
		"2s": 2 * time.Second, "2 S": 2 * time.Second, "2 seconds": 2 * time.Second, "2sec": 2 * time.Second,
		"5 Min": 5 * time.Minute, "5 mins": 5 * time.Minute, "1 hour 30 minutes": 90 * time.Minute,
		"250 milliseconds": 250 * time.Millisecond, "007ms": 7 * time.Millisecond, "0": 0,
		"1d": day, "30 days": 30 * day, "1d 1s": day + time.Second, "1.5d": 36 * time.Hour, "0.1d": 144 * time.Minute,
		"": refused, "2": refused, "1h30": refused, "1d2": refused, "d": refused, "1,5s": refused, "1 month": refused,
		"-1s": refused, "-1d": refused, "1d-1h": refused, "nand": refused, "999999d": refused, "00:00:02": refused, "2026-01-02": refused,
	} {
		got := Duration(refused)
		if err := got.UnmarshalText([]byte(typed)); time.Duration(got) != want || (err != nil) != (want == refused) {
			t.Errorf("%q: got %s, %v; want %s", typed, got, err, want)
		}
	}
}
