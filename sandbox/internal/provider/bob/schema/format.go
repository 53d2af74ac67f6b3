package schema

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Format is a form that a string must have.
type Format struct {
	// Name completes "must be …".
	Name  string
	Valid func(string) bool
}

// The formats of Bob's schemas.
var (
	Email     = Format{"an email address", isEmail}
	IP        = Format{"an IPv4 or IPv6 address", isIP}
	URI       = Format{"an absolute URI, such as https://shop.example/thanks", isURI}
	CUID      = Format{"an id as Bob gave it: a c, then 6 or more lower-case letters and digits", isCUID}
	PaymentID = Format{"pay_ and then lower-case letters and digits", isPaymentID}
	Date      = Format{"a date (2026-08-31) or a time with its zone (2026-08-31T12:00:00Z; in a URL write + as %2B)", isDate}
)

var (
	isEmail     = regexp.MustCompile(`^([\w'+-]+\.)*[\w'+-]*[\w+-]@([A-Za-z0-9][A-Za-z0-9-]*\.)+[A-Za-z]{2,}$`).MatchString
	isCUID      = regexp.MustCompile(`^[cC][a-z0-9]{6,}$`).MatchString
	isPaymentID = regexp.MustCompile(`^pay_[a-z0-9]+$`).MatchString
)

// isIP leaves out the two forms that Bob's pattern lacks: a zone, and IPv4 written inside IPv6.
func isIP(s string) bool {
	address, err := netip.ParseAddr(s)
	return err == nil && address.Zone() == "" && (address.Is4() || !strings.Contains(s, "."))
}

func isURI(s string) bool {
	parsed, err := url.Parse(s)
	return err == nil && parsed.IsAbs() && (parsed.Host != "" || parsed.Scheme != "http" && parsed.Scheme != "https")
}

func isDate(s string) bool {
	_, _, ok := Span(s)
	return ok
}

// isoShape is stricter than time.Parse, which takes one-digit hours, decimal commas and a zone of +24:60.
var isoShape = regexp.MustCompile(`^[\d-]{10}(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$`)

// Span returns the first and last millisecond that a Date covers. A bare date covers its UTC day.
func Span(s string) (first, last time.Time, ok bool) {
	if !isoShape.MatchString(s) {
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
