package once

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxAttempts = 6
	// maxRetryAfter is the longest pause that is waited out here and not left to the caller.
	maxRetryAfter = time.Minute
)

var (
	// ErrUnknown means that the payment may exist. Never show it as a failure.
	ErrUnknown = errors.New("outcome unknown, try the same order again later")
	// ErrKeyTooOld means that the payment may exist, and that a retry is no longer safe.
	ErrKeyTooOld = errors.New("the key is too old to send again, look the payment up at the provider")
	// ErrRefused means that the same request will never succeed.
	ErrRefused = errors.New("refused")
)

type request struct{ method, path, key, body string }

// send repeats a request until it has a whole answer or a definite refusal.
func (c *Client) send(ctx context.Context, r request) (json.RawMessage, error) {
	for attempt := 1; ctx.Err() == nil; attempt++ {
		data, retryAfter, err := c.attempt(ctx, r)
		if err == nil || errors.Is(err, ErrRefused) {
			return data, err
		}
		if attempt == maxAttempts || retryAfter > maxRetryAfter {
			return nil, fmt.Errorf("%w: %w", ErrUnknown, err)
		}
		log.Printf("attempt %d: %v", attempt, err)
		// The jitter keeps clients that failed together from coming back together.
		backoff := c.Backoff << (attempt - 1)
		select {
		case <-time.After(retryAfter + backoff/2 + rand.N(backoff/2)):
		case <-ctx.Done():
		}
	}
	if cause := context.Cause(ctx); errors.Is(cause, ErrKeyTooOld) {
		return nil, cause
	}
	return nil, fmt.Errorf("%w: %w", ErrUnknown, ctx.Err())
}

func (c *Client) attempt(ctx context.Context, r request) (data json.RawMessage, retryAfter time.Duration, err error) {
	// Each attempt needs a reader of its own: the last one is spent.
	out, err := http.NewRequestWithContext(ctx, r.method, c.BaseURL+r.path, strings.NewReader(r.body))
	if err != nil {
		return nil, 0, err
	}
	out.Header = c.Header.Clone()
	if r.key != "" {
		out.Header.Set("Idempotency-Key", r.key)
		out.Header.Set("Content-Type", "application/json")
	}
	client := http.Client{
		Timeout:       c.Timeout, // covers the body too
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(out)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()

	status := response.StatusCode
	if status >= 500 || status == http.StatusTooManyRequests || status == http.StatusConflict && c.RetryConflict {
		return nil, parseRetryAfter(response.Header.Get("Retry-After")), fmt.Errorf("HTTP %d", status)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, 0, err
	}
	if status >= 300 {
		return nil, 0, fmt.Errorf("%w: HTTP %d %s", ErrRefused, status, body)
	}
	// A 2xx that cannot be read is no answer: ask again.
	var answer struct{ Data json.RawMessage }
	if json.Unmarshal(body, &answer) != nil || !strings.HasPrefix(string(answer.Data), "{") {
		return nil, 0, fmt.Errorf("HTTP %d without data", status)
	}
	return answer.Data, 0, nil
}

// parseRetryAfter reads seconds or a date. Anything else is no pause.
func parseRetryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}
