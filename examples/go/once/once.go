// Package once sends a payment request so that it takes effect once, whatever the network does and
// wherever the process dies. It is the part that the Bob and C2C clients share.
package once

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// Client talks to one provider.
type Client struct {
	BaseURL string
	Header  http.Header
	// Dir holds each order's request and result. It stands in for your orders table.
	Dir string
	// Timeout bounds one attempt. Backoff is the first pause between attempts, and doubles.
	Timeout, Backoff time.Duration
	// RetryConflict is for a provider whose 409 means "still working on it".
	RetryConflict bool
	// KeyLife is how long a key is safe to send again. Zero means for ever.
	KeyLife time.Duration
}

// FromEnv returns a client set up by the PAYMENTS_* variables.
func FromEnv(baseURL string) (*Client, error) {
	dir := cmp.Or(os.Getenv("PAYSANDBOX_RUN_DIR"), os.Getenv("PAYMENTS_DIR"))
	if dir == "" {
		return nil, errors.New("set PAYMENTS_DIR to a folder that outlives this process")
	}
	timeout, timeoutErr := milliseconds("PAYMENTS_TIMEOUT_MS", "35000")
	backoff, backoffErr := milliseconds("PAYMENTS_BACKOFF_MS", "500")
	if err := errors.Join(timeoutErr, backoffErr); err != nil {
		return nil, err
	}
	return &Client{BaseURL: baseURL, Header: http.Header{}, Dir: dir, Timeout: timeout, Backoff: backoff}, nil
}

func milliseconds(name, fallback string) (time.Duration, error) {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), fallback))
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%s must be a whole number above 0", name)
	}
	return time.Duration(n) * time.Millisecond, nil
}

// Cents reads an amount such as "19.99" digit by digit. In floating point, 19.99 * 100 is below 1999.
func Cents(amount string) (int64, error) {
	parts := regexp.MustCompile(`^(\d{1,13})(?:\.(\d{1,2}))?$`).FindStringSubmatch(amount)
	if parts == nil {
		return 0, fmt.Errorf("%q is not an amount such as 19.99", amount)
	}
	return strconv.ParseInt(parts[1]+(parts[2] + "00")[:2], 10, 64)
}

// intent is what every attempt at an order sends.
type intent struct {
	Key   string    `json:"key"`
	Body  string    `json:"body"`
	Cents int64     `json:"cents"`
	Made  time.Time `json:"made"`
}

// Create posts an order, and returns the data of the answer. Call it again with the same name after
// a crash or ErrUnknown: it sends the first call's key and body, or returns the stored result.
func (c *Client) Create(ctx context.Context, name string, cents int64, path string, body []byte) (json.RawMessage, error) {
	file := filepath.Join(c.Dir, url.QueryEscape(name))
	stored, err := keepFirst(file+".request", intent{Key: rand.Text(), Body: string(body), Cents: cents, Made: time.Now()})
	if err != nil {
		return nil, err
	}
	if stored.Cents != cents {
		return nil, fmt.Errorf("%s was first sent with another amount", name)
	}
	if result, err := os.ReadFile(file + ".result"); !errors.Is(err, os.ErrNotExist) {
		return result, err
	}

	if c.KeyLife > 0 {
		// A key that the provider has forgotten would make a second payment.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, stored.Made.Add(c.KeyLife), ErrKeyTooOld)
		defer cancel()
	}
	data, err := c.send(ctx, request{method: http.MethodPost, path: path, key: stored.Key, body: stored.Body})
	if err != nil {
		return nil, err
	}
	return keepFirst(file+".result", data)
}

// Read gets a path, and returns the data of the answer.
func (c *Client) Read(ctx context.Context, path string) (json.RawMessage, error) {
	return c.send(ctx, request{method: http.MethodGet, path: path})
}
