// Bob charges an order by Pix, once. Usage: bob [ORDER [AMOUNT]]
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"time"

	"github.com/paysandbox/paysandbox/examples/go/once"
)

// transaction has no ID after a 202: the Pix code is payable, and Bob has yet to save it. That is a
// success. ExternalID finds it later, in a list or a webhook.
type transaction struct {
	ID         string `json:"id"`
	ExternalID string `json:"externalId"`
	Status     string `json:"status"`
	PixCode    string `json:"pixCode"`
}

func connect() (*once.Client, error) {
	baseURL, apiKey := os.Getenv("BOB_BASE_URL"), os.Getenv("BOB_API_KEY")
	if baseURL == "" || apiKey == "" {
		return nil, errors.New("set BOB_BASE_URL and BOB_API_KEY")
	}
	bob, err := once.FromEnv(baseURL)
	if err != nil {
		return nil, err
	}
	bob.Header.Set("Authorization", "Bearer "+apiKey)
	bob.RetryConflict = true       // Bob's 409: the first attempt is still running
	bob.KeyLife = 55 * time.Minute // Bob forgets a key after an hour
	return bob, nil
}

func charge(ctx context.Context, bob *once.Client, order string, cents int64, customer any) (transaction, error) {
	var made transaction
	body, err := json.Marshal(map[string]any{
		"customer":     customer,
		"payment":      map[string]any{"product": order, "amountCents": cents},
		"originDomain": "shop.example.com",
	})
	if err != nil {
		return made, err
	}
	data, err := bob.Create(ctx, "bob-"+order, cents, "/api/v1/transactions", body)
	if err != nil {
		return made, err
	}
	err = json.Unmarshal(data, &made)
	return made, err
}

// refresh reads the status of now. A replayed answer holds the status of the first attempt.
func (t *transaction) refresh(ctx context.Context, bob *once.Client) error {
	if t.ID == "" {
		return nil
	}
	data, err := bob.Read(ctx, "/api/v1/transactions/"+url.PathEscape(t.ID))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, t)
}

const buyer = `{
	"name": "Ana Souza", "email": "ana@example.com", "document": "52998224725", "documentType": "CPF",
	"address": {"street": "Rua das Flores", "streetNumber": "100", "neighborhood": "Centro",
		"zipCode": "01001000", "city": "São Paulo", "state": "SP"}
}`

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
	bob, err := connect()
	if err != nil {
		return err
	}
	made, err := charge(ctx, bob, order, cents, json.RawMessage(buyer))
	if err != nil {
		return err
	}
	if err := made.refresh(ctx, bob); err != nil {
		log.Printf("the charge stands, but its status may be old: %v", err)
	}
	fmt.Println(order, made.ExternalID, made.Status)
	return nil
}
