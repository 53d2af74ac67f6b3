package document

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

var (
	decimalNumber = regexp.MustCompile(`^\+?(\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	// In Brazil, 1.500 is fifteen hundred.
	maybeThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
)

// Amount is a sum of money that is not negative, as the exact text of a JSON number.
type Amount string

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Amount) UnmarshalText(typed []byte) error {
	given := string(typed)
	parts := decimalNumber.FindStringSubmatch(given)
	if parts == nil || parts[1]+parts[2] == "" {
		return fmt.Errorf("%q is not an amount such as 1500.50, with a point and no thousands separator", text.Clip(given, 100))
	}
	if maybeThousands.MatchString(given) {
		return fmt.Errorf("%s can be read in two ways; write %s if the point marks thousands, and %s0 if not", given, strings.ReplaceAll(given, ".", ""), given)
	}
	*a = Amount(cmp.Or(strings.TrimLeft(parts[1], "0"), "0") + parts[2] + parts[3])
	return nil
}
