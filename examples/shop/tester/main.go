// Tester tests the example shop from outside, under `paysandbox run`.
//
//	tester buy     places two orders
//	tester verify  compares the shop's books with the ledger on its standard input
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

const customer = `{
	"name": "Ana Souza", "email": "ana@example.com", "document": "52998224725", "documentType": "CPF",
	"address": {"street": "Rua das Flores", "streetNumber": "100", "neighborhood": "Centro",
		"zipCode": "01001000", "city": "São Paulo", "state": "SP"}
}`

func main() {
	log.SetFlags(0)
	command, known := map[string]func(shop string) error{"buy": buy, "verify": verify}[strings.Join(os.Args[1:], " ")]
	if !known {
		log.Fatal("usage: tester buy|verify")
	}
	if err := command("http://" + cmp.Or(os.Getenv("SHOP_ADDRESS"), "127.0.0.1:3000")); err != nil {
		log.Fatal(err)
	}
}

func buy(shop string) error {
	for deadline := time.Now().Add(30 * time.Second); call(http.MethodGet, shop+"/orders", "", nil) != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("no shop has started at %s", shop)
		}
	}
	place := func(id string, cents int) error {
		return call(http.MethodPost, shop+"/orders", fmt.Sprintf(`{"id":%q,"amountCents":%d,"customer":%s}`, id, cents, customer), nil)
	}
	// The sandbox pays the first. The second ends in 01, so it expires.
	return errors.Join(place("INV-7", 19_99), place("INV-8", 50_01))
}

// payment is an item of the ledger. Its reference is the product, which the shop sets to the order's id.
type payment struct{ ID, Status, Amount, Reference string }

func verify(shop string) error {
	var ledger struct{ Items []payment }
	if err := json.NewDecoder(os.Stdin).Decode(&ledger); err != nil {
		return fmt.Errorf("reading the ledger: %w", err)
	}
	// Reconciling would cover up a webhook that was acknowledged and then lost, so look before it too.
	var delivered struct{ Items []struct{ Payment string } }
	query := "?event=transaction.paid&state=delivered&namespace=" + os.Getenv("PAYSANDBOX_NAMESPACE")
	if err := call(http.MethodGet, os.Getenv("PAYSANDBOX_URL")+"/_sandbox/webhooks"+query, "", &delivered); err != nil {
		return err
	}
	var announced []payment
	for _, p := range ledger.Items {
		if slices.ContainsFunc(delivered.Items, func(d struct{ Payment string }) bool { return d.Payment == p.ID }) {
			announced = append(announced, p)
		}
	}
	if err := compare(shop, announced); err != nil {
		return fmt.Errorf("after its webhook was acknowledged, %w", err)
	}
	if err := call(http.MethodPost, shop+"/reconcile", "", nil); err != nil {
		return err
	}
	if err := compare(shop, ledger.Items); err != nil {
		return fmt.Errorf("after reconciling, %w", err)
	}
	return nil
}

// compare requires that each payment's order was credited its amount if it is paid, and nothing if not.
func compare(shop string, payments []payment) error {
	var orders map[string]struct{ CreditedCents int }
	if err := call(http.MethodGet, shop+"/orders", "", &orders); err != nil {
		return err
	}
	for _, p := range payments {
		cents, want := orders[p.Reference].CreditedCents, "0.00"
		if p.Status == "paid" {
			want = p.Amount
		}
		if got := fmt.Sprintf("%d.%02d", cents/100, cents%100); got != want {
			return fmt.Errorf("%s was credited %s, not %s", p.Reference, got, want)
		}
	}
	return nil
}

// call requires a 200, and decodes it into answer unless that is nil.
func call(method, url, body string, answer any) error {
	request, err := http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, content)
	}
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(content, answer)
}
