package schema

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Format is a form that a string must have.
type Format struct {
	// Name completes "must be …".
	Name  string
	Valid func(string) bool
}

// The formats of Bob's schemas. Those that a create meets use no regular expression, for speed.
var (
	Email     = Format{"an email address", isEmail}
	IP        = Format{"an IPv4 or IPv6 address", isIP}
	URI       = Format{"an absolute URI, such as https://shop.example/thanks", isURI}
	CUID      = Format{"an id as Bob gave it: a c, then 6 or more lower-case letters and digits", isCUID}
	PaymentID = Format{"pay_ and then lower-case letters and digits", isPaymentID}
	Date      = Format{"a date (2026-08-31) or a time with its zone (2026-08-31T12:00:00Z; in a URL write + as %2B)", isDate}
)

func isLetter(r rune) bool       { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool        { return '0' <= r && r <= '9' }
func isLowerOrDigit(r rune) bool { return 'a' <= r && r <= 'z' || isDigit(r) }

// consistsOf reports whether s has at least one character, and only allowed ones.
func consistsOf(s string, allowed func(rune) bool) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !allowed(r) })
}

func isEmail(s string) bool {
	inLabel := func(r rune) bool { return isLetter(r) || isDigit(r) || r == '-' }
	inWord := func(r rune) bool { return inLabel(r) || r == '_' || r == '\'' || r == '+' }
	local, domain, _ := strings.Cut(s, "@")
	for word := range strings.SplitSeq(local, ".") {
		if !consistsOf(word, inWord) {
			return false
		}
	}
	for label := range strings.SplitSeq(domain, ".") {
		if !consistsOf(label, inLabel) || label[0] == '-' {
			return false
		}
	}
	top := domain[strings.LastIndex(domain, ".")+1:]
	return !strings.HasSuffix(local, "'") && top != domain && len(top) >= 2 && consistsOf(top, isLetter)
}

// isIP leaves out the two forms that Bob's pattern lacks: a zone, and IPv4 written inside IPv6.
func isIP(s string) bool {
	address, err := netip.ParseAddr(s)
	return err == nil && address.Zone() == "" && (address.Is4() || !strings.Contains(s, "."))
}

func isURI(s string) bool {
	parsed, err := url.Parse(s)
	return err == nil && parsed.IsAbs() && (parsed.Host != "" || parsed.Scheme != "http" && parsed.Scheme != "https")
}

func isCUID(s string) bool {
	return len(s) >= 7 && (s[0] == 'c' || s[0] == 'C') && consistsOf(s[1:], isLowerOrDigit)
}

func isPaymentID(s string) bool {
	rest, ok := strings.CutPrefix(s, "pay_")
	return ok && consistsOf(rest, isLowerOrDigit)
}

func isDate(s string) bool {
	_, _, ok := Span(s)
	return ok
}

// isoShape is stricter than time.Parse, which takes one-digit hours, decimal commas and a zone of +24:60.
var isoShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\d-]{10}(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$`)
})

// Span returns the first and last millisecond that a Date covers. A bare date covers its UTC day.
func Span(s string) (first, last time.Time, ok bool) {
	if !isoShape().MatchString(s) {
		return first, last, false
	}
	if day, err := time.Parse(time.DateOnly, s); err == nil {
		return day, day.Add(24*time.Hour - time.Millisecond), true
	}
	moment, err := time.Parse(time.RFC3339, s)
	if err != nil {
		moment, err = time.Parse("2006-01-02T15:04Z07:00", s)
	}
	return moment, moment, err == nil
}
