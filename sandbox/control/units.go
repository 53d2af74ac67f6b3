package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a time.Duration that travels as text with a unit, such as "500ms" or "61m".
type Duration time.Duration

func (d Duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. It reads what time.ParseDuration does, if not
// negative, and also days of 24 hours and units in words, as in "1d12h" or "2 Seconds".
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, ok := parseDuration(unitWords.Replace(squeeze(text)))
	if !ok {
		return fmt.Errorf("%.100q is not a duration: write a positive number and a unit (ms, s, m, h or d), such as 500ms or 61m", text)
	}
	*d = Duration(parsed)
	return nil
}

// The longer spelling of a unit comes first.
var unitWords = strings.NewReplacer(
	"milliseconds", "ms", "millisecond", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
	"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h", "hrs", "h", "hr", "h",
	"days", "d", "day", "d",
)

func parseDuration(text string) (time.Duration, bool) {
	if days, rest, ok := strings.Cut(text, "d"); ok {
		count, err := strconv.ParseFloat(days, 64)
		if err != nil {
			return 0, false
		}
		text = fmt.Sprintf("%.9fh%s", 24*count, rest)
	}
	parsed, err := time.ParseDuration(text)
	return parsed, err == nil && parsed >= 0
}

// Times is a count of firings, or Always.
type Times int

// Always makes a rule fire on every match.
const Always Times = -1

func (t Times) String() string {
	if t == Always {
		return "always"
	}
	return strconv.Itoa(int(t))
}

// MarshalJSON writes a number, or "always".
func (t Times) MarshalJSON() ([]byte, error) {
	if t == Always {
		return []byte(`"always"`), nil
	}
	return []byte(t.String()), nil
}

// UnmarshalJSON reads a number, or "always".
func (t *Times) UnmarshalJSON(data []byte) error {
	return t.UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Times) UnmarshalText(text []byte) error {
	if squeeze(text) == "always" {
		*t = Always
		return nil
	}
	count, err := strconv.Atoi(strings.TrimSuffix(squeeze(text), ".0"))
	if err != nil || count < 1 {
		return fmt.Errorf("%q is neither a whole number from 1 up nor \"always\"", text)
	}
	*t = Times(count)
	return nil
}

// Lag is how long a commit trails its lost answer: a time.Duration, or OnRetry.
type Lag time.Duration

// OnRetry keeps the work back until the provider has answered or queued the next request with
// the same key.
const OnRetry Lag = -1

func (l Lag) String() string {
	if l == OnRetry {
		return "retry"
	}
	return Duration(l).String()
}

// MarshalText implements encoding.TextMarshaler.
func (l Lag) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Lag) UnmarshalText(text []byte) error {
	if squeeze(text) == "retry" {
		*l = OnRetry
		return nil
	}
	var lag Duration
	if err := lag.UnmarshalText(text); err != nil || lag == 0 {
		return fmt.Errorf("%q is neither a duration above zero, such as 2s, nor \"retry\"", text)
	}
	*l = Lag(lag)
	return nil
}

// Steps is a life cycle, such as "paid,refunded". It is text so that a Rule stays comparable, and
// travels as a list.
type Steps string

// MarshalJSON writes a list.
func (s Steps) MarshalJSON() ([]byte, error) { return json.Marshal(strings.Split(string(s), ",")) }

// UnmarshalJSON reads a list.
func (s *Steps) UnmarshalJSON(data []byte) error {
	var steps []string
	if err := json.Unmarshal(data, &steps); err != nil {
		return errors.New("must be a list of statuses, such as [paid, refunded]")
	}
	*s = Steps(strings.Join(steps, ","))
	return nil
}

func squeeze(text []byte) string {
	return strings.ToLower(strings.Join(strings.Fields(string(text)), ""))
}
