// Naive charges order INV-7 through Bob. It has a time-out, retries and an idempotency key, and it
// can still charge the buyer twice. Do not copy it: see ../go/bob for a correct client.
package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

const order = `{
	"payment": {"product": "INV-7", "amountCents": 1999},
	"originDomain": "shop.example.com",
	"customer": {
		"name": "Ana Souza", "email": "ana@example.com", "document": "52998224725", "documentType": "CPF",
		"address": {"street": "Rua das Flores", "streetNumber": "100", "neighborhood": "Centro",
			"zipCode": "01001000", "city": "São Paulo", "state": "SP"}
	}
}`

func main() {
	for attempt := 1; attempt <= 3; attempt++ {
		err := charge()
		if err == nil {
			fmt.Println("INV-7 charged")
			return
		}
		fmt.Printf("attempt %d: %v\n", attempt, err)
	}
	log.Fatal("INV-7 failed")
}

func charge() error {
	request, err := http.NewRequest(http.MethodPost, os.Getenv("BOB_BASE_URL")+"/api/v1/transactions", strings.NewReader(order))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("BOB_API_KEY"))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", rand.Text()) // The bug: a new key for each attempt.

	response, err := (&http.Client{Timeout: 2 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		return fmt.Errorf("the answer was %s", response.Status)
	}
	_, err = io.ReadAll(response.Body)
	return err
}
