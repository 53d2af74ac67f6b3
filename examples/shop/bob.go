package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts = 5
	firstPause  = 250 * time.Millisecond
	// attemptTime outlasts the 30 seconds that a create may take.
	attemptTime = 35 * time.Second
	// keyLife is a little under the hour for which Bob remembers a key.
	keyLife = 55 * time.Minute
)

var errRefused = errors.New("refused by Bob")

type bob struct{ baseURL, apiKey string }

// transaction is what the shop reads of a create's answer, a list's item and an event's data.
type transaction struct {
	ExternalID  string `json:"externalId"`
	AmountCents int64  `json:"amountCents"`
	PixCode     string `json:"pixCode"`
}

func (b bob) charge(ctx context.Context, o order) (transaction, error) {
	if time.Since(o.placed) > keyLife {
		return transaction{}, errors.New("the order is too old to send again: Bob could charge it twice")
	}
	body, err := json.Marshal(map[string]any{
		"customer":     o.Customer,
		"payment":      map[string]any{"product": o.ID, "amountCents": o.AmountCents},
		"originDomain": "shop.example.com",
	})
	if err != nil {
		return transaction{}, err
	}
	var answer struct{ Data transaction }
	err = b.call(ctx, request{http.MethodPost, "/api/v1/transactions", o.idempotencyKey, body}, &answer)
	return answer.Data, err
}

// eachPaid visits the paid transactions that were made since a day, some perhaps twice.
func (b bob) eachPaid(ctx context.Context, since time.Time, visit func(transaction)) error {
	for page := 1; ; page++ {
		var answer struct {
			Data []transaction
			Meta struct{ TotalPages int }
		}
		path := fmt.Sprintf("/api/v1/transactions?status=paid&dateFrom=%s&limit=100&page=%d", since.UTC().Format(time.DateOnly), page)
		if err := b.call(ctx, request{method: http.MethodGet, path: path}, &answer); err != nil {
			return err
		}
		for _, t := range answer.Data {
			visit(t)
		}
		if page >= answer.Meta.TotalPages {
			return nil
		}
	}
}

type request struct {
	method, path, key string
	body              []byte
}

// call repeats a request, with the same key and body, until it has a whole answer or a refusal.
func (b bob) call(ctx context.Context, r request, answer any) error {
	for attempt := 1; ; attempt++ {
		retryAfter, err := b.attempt(ctx, r, answer)
		if err == nil || errors.Is(err, errRefused) || attempt == maxAttempts {
			return err
		}
		select {
		case <-time.After(max(retryAfter, firstPause<<(attempt-1))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b bob) attempt(ctx context.Context, r request, answer any) (retryAfter time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, r.method, b.baseURL+r.path, bytes.NewReader(r.body))
	if err != nil {
		return 0, err
	}
	out.Header.Set("Authorization", "Bearer "+b.apiKey)
	if r.key != "" {
		out.Header.Set("Idempotency-Key", r.key)
		out.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(out)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status < 300:
		return 0, json.NewDecoder(response.Body).Decode(answer)
	case status >= 500 || status == http.StatusConflict || status == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return time.Duration(seconds) * time.Second, fmt.Errorf("the outcome is unknown: HTTP %d", status)
	default:
		reason, _ := io.ReadAll(response.Body)
		return 0, fmt.Errorf("%w: %s", errRefused, reason)
	}
}
