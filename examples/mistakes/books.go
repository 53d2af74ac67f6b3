package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/paysandbox/paysandbox/examples/go/once"
)

// book records what the merchant believes it charged.
func (m merchant) book(order, price string) error {
	return os.WriteFile(filepath.Join(m.dir, order+".paid"), []byte(price), 0o600)
}

// audit fails unless the ledger has one payment of the right amount for each booked order, and no other.
func (m merchant) audit(input io.Reader) error {
	var ledger struct{ Items []struct{ Amount string } }
	if err := json.NewDecoder(input).Decode(&ledger); err != nil {
		return err
	}
	var charged, booked []int64
	for _, payment := range ledger.Items {
		cents, err := once.Cents(payment.Amount)
		if err != nil {
			return err
		}
		charged = append(charged, cents)
	}
	files, err := filepath.Glob(filepath.Join(m.dir, "*.paid"))
	if err != nil {
		return err
	}
	for _, file := range files {
		price, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		cents, err := once.Cents(string(price))
		if err != nil {
			return err
		}
		booked = append(booked, cents)
	}
	slices.Sort(charged)
	slices.Sort(booked)
	if !slices.Equal(charged, booked) {
		return fmt.Errorf("in cents, the books say %v and the provider says %v", booked, charged)
	}
	return nil
}
