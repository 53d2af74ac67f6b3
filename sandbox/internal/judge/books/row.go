package books

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// The statuses of a row.
const (
	Pending  = "pending"
	Paid     = "paid"
	Failed   = "failed"
	Refunded = "refunded"
)

type cell struct {
	text     string // "" if absent
	isNumber bool   // in JSON, where a point never marks thousands
}

type record [extra]cell

// present returns a value without its padding, or "" if it stands for none.
func present(value string) string {
	if value = strings.TrimSpace(value); value == `\N` || strings.EqualFold(value, "null") {
		return ""
	}
	return value
}

// statusWords maps each word for a status, folded, to that status.
func statusWords(apis provider.APIs) map[string]string {
	meanings := map[ledger.Standing]string{ledger.Open: Pending, ledger.Paid: Paid, ledger.Unpaid: Failed, ledger.Refunded: Refunded}
	words := map[string]string{"canceled": Failed}
	for _, api := range apis {
		for word, standing := range api.Standings {
			words[text.Fold(word)] = meanings[standing]
		}
	}
	for _, word := range meanings {
		words[word] = word
	}
	return words
}

func (p *parser) add(values *record) (err error) {
	row := Row{Order: values[order].text, Payment: values[payment].text, Key: values[key].text}
	if row.Order == "" {
		return errors.New(`"order" is empty; every row needs the id of its order`)
	}
	if row.Status, err = p.status(values[status].text); err != nil {
		return err
	}
	if row.Amount, err = cost(values[amount], values[amountCents]); err != nil {
		return err
	}
	if row.Fulfilled, err = count(fulfilled, values[fulfilled].text); err != nil {
		return err
	}
	if row.Reversed, err = count(reversed, values[reversed].text); err != nil {
		return err
	}
	p.rows = append(p.rows, row)
	return nil
}

func (p *parser) status(word string) (string, error) {
	if known, ok := p.statuses[text.Fold(word)]; ok {
		return known, nil
	}
	if word == "" {
		return "", errors.New(`"status" is empty; give every row one, as in: coalesce(status, 'pending') as status`)
	}
	if word = text.Clip(word, 100); word[0] == '\'' {
		return "", fmt.Errorf("the status %s is in single quotes, as console.table prints it; print JSON or CSV", word)
	}
	literal, otherwise := "'"+strings.ReplaceAll(word, "'", "''")+"'", "else status"
	if _, err := strconv.Atoi(word); err == nil { // an enum, which no word can share a column with
		literal, otherwise = word, "when ... then 'pending'"
	}
	return "", fmt.Errorf("the status %q is unknown; map it to the one of pending, paid, failed and refunded that it means, as in: case status when %s then 'paid' %s end as status",
		word, literal, otherwise)
}

func count(c column, value string) (*int, error) {
	switch strings.ToLower(value) {
	case "":
		return nil, nil
	case "t", "true", "yes":
		return new(1), nil
	case "f", "false", "no":
		return new(0), nil
	}
	// Three zeros may follow a thousands separator.
	whole := strings.TrimSuffix(strings.TrimSuffix(value, ".00"), ".0")
	number, err := strconv.ParseUint(whole, 10, 31)
	if err != nil {
		return nil, fmt.Errorf("%s %q is not a count such as 0, 1 or 2, nor true or false; for a date, select: %[1]s_at is not null as %[1]s",
			columnNames[c], text.Clip(value, 100))
	}
	return new(int(number)), nil
}
