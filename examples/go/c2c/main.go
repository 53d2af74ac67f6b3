// C2C places a deposit order, once. Usage: c2c [ORDER [AMOUNT]]
package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/paysandbox/paysandbox/examples/go/once"
)

type placed struct {
	OrderID string `json:"orderId"`
	Status  string `json:"status"`
}

// connect keeps the defaults: C2C's keys never expire, and its 409 is final (the reference is taken).
func connect() (c2c *once.Client, secret string, err error) {
	baseURL, apiKey, secret := os.Getenv("C2C_BASE_URL"), os.Getenv("C2C_API_KEY"), os.Getenv("C2C_SIGNING_SECRET")
	if baseURL == "" || apiKey == "" || secret == "" {
		return nil, "", errors.New("set C2C_BASE_URL, C2C_API_KEY and C2C_SIGNING_SECRET")
	}
	if c2c, err = once.FromEnv(baseURL); err != nil {
		return nil, "", err
	}
	c2c.Header.Set("C2C-API-Key", apiKey)
	return c2c, secret, nil
}

func deposit(ctx context.Context, c2c *once.Client, secret, order string, cents int64) (placed, error) {
	var made placed
	fields := map[string]any{
		"orderType":        "Deposit",
		"amount":           decimal(cents),
		"currency":         "BRL",
		"walletType":       "Pix",
		"merchantOrderRef": order,
	}
	signature, err := sign(fields, secret)
	if err != nil {
		return made, err
	}
	fields["signature"] = signature
	body, err := json.Marshal(fields)
	if err != nil {
		return made, err
	}
	data, err := c2c.Create(ctx, "c2c-"+order, cents, "/api/merchant/orders", body)
	if err != nil {
		return made, err
	}
	err = json.Unmarshal(data, &made)
	return made, err
}

// decimal writes cents as an exact number in its shortest form, which is the one that is signed.
func decimal(cents int64) json.Number {
	text := fmt.Sprintf("%d.%02d", cents/100, cents%100)
	return json.Number(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
}

// sign is the sandbox's algorithm, an HMAC of the sorted, compact JSON. It is not C2C's: before you
// go live, replace it with the one in C2C's signature guide.
func sign(fields map[string]any, secret string) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields); err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(bytes.TrimSpace(text.Bytes()))
	return hex.EncodeToString(mac.Sum(nil)), nil
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	order := cmp.Or(flag.Arg(0), "INV-7")
	if err := run(context.Background(), order, cmp.Or(flag.Arg(1), "19.99")); err != nil {
		log.Fatalf("%s: %v", order, err)
	}
}

func run(ctx context.Context, order, amount string) error {
	cents, err := once.Cents(amount)
	if err != nil {
		return err
	}
	c2c, secret, err := connect()
	if err != nil {
		return err
	}
	made, err := deposit(ctx, c2c, secret, order, cents)
	if err != nil {
		return err
	}
	fmt.Println(order, made.OrderID, made.Status)
	return nil
}
