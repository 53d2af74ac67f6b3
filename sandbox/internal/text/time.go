package text

import "time"

// AppendTime writes an instant in UTC, to the millisecond, such as 2026-08-31T12:00:00.000Z. It goes
// through RFC 3339 because that is the one layout that package time formats quickly.
func AppendTime(out []byte, t time.Time) []byte {
	out = t.UTC().AppendFormat(out, time.RFC3339)
	ms := t.Nanosecond() / 1e6
	return append(out[:len(out)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}
