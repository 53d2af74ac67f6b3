package books

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

var (
	plainNumber = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?$`)
	// In Brazil 1.500 is fifteen hundred, and 1,500 is one and a half.
	ambiguous    = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	decimalComma = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([. ]\d{3})+)(,\d+)?$`)
	decimalPoint = regexp.MustCompile(`^[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?$`)
	// Locales that part thousands with a space use one that does not break.
	plainSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")
)

const maxAmountBytes = 100

// cost returns what an order should cost in the main unit, with at least two places, or "".
func cost(main, cents cell) (string, error) {
	var fromMain, fromCents string
	if main.text != "" {
		value, err := number(main)
		if err != nil {
			return "", fmt.Errorf("amount %q %w", text.Clip(main.text, 100), err)
		}
		fromMain = format(value)
	}
	if cents.text == "" {
		return fromMain, nil
	}
	value, err := number(cents)
	if err == nil && !value.IsInteger() {
		err = errors.New("is not a whole number of cents; if it is in the main unit, name the column amount")
	}
	if err != nil {
		return "", fmt.Errorf("amountCents %q %w", text.Clip(cents.text, 100), err)
	}
	if fromCents = format(value.Shift(-2)); fromMain != "" && fromMain != fromCents {
		return "", fmt.Errorf("amount is %s but amountCents is %s, which is %s; select only the one that the order should cost", main.text, cents.text, fromCents)
	}
	return fromCents, nil
}

func format(value decimal.Decimal) string {
	whole, places, _ := strings.Cut(value.String(), ".")
	return whole + "." + places + "00"[min(len(places), 2):]
}

func number(value cell) (decimal.Decimal, error) {
	// PostgreSQL's money type prints its currency.
	digits := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(value.text, "R$"), "$"))
	digits = plainSpaces.Replace(digits)
	switch {
	case strings.HasPrefix(digits, "-"):
		return decimal.Zero, errors.New("is negative; select what the order should cost, as in: abs(amount) as amount")
	case len(digits) > maxAmountBytes:
		return decimal.Zero, errors.New("has too many digits")
	case !value.isNumber && ambiguous.MatchString(digits):
		whole, rest := digits[:len(digits)-4], digits[len(digits)-3:]
		return decimal.Zero, fmt.Errorf("can be read in two ways; print %s%s if it is in thousands and %[1]s.%[2]s0 if not, or select whole cents as amount_cents", whole, rest)
	case plainNumber.MatchString(digits):
	case decimalComma.MatchString(digits):
		digits = strings.Replace(without(digits, ". "), ",", ".", 1)
	case decimalPoint.MatchString(digits):
		digits = without(digits, ", ")
	default:
		return decimal.Zero, errors.New("is not a number such as 19.90")
	}
	return decimal.NewFromString(withoutFloatNoise(digits))
}

func without(digits, marks string) string {
	return strings.Join(strings.FieldsFunc(digits, func(r rune) bool { return strings.ContainsRune(marks, r) }), "")
}

// withoutFloatNoise rounds to the 15 digits that a binary float holds, if there are more places than
// money has: sqlite3 -json prints a REAL of 19.9 as 19.899999999999998578.
func withoutFloatNoise(digits string) string {
	if _, places, _ := strings.Cut(digits, "."); len(places) <= 8 {
		return digits
	}
	float, _ := strconv.ParseFloat(digits, 64) // its form and size are checked
	return strconv.FormatFloat(float, 'e', 14, 64)
}
