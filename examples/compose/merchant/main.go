// Merchant stands for your service and its tests. It arms a fault, charges an order, and exits 0 if
// the verdict is a pass.
package main

import (
	"crypto/rand"
	"encoding/json"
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
	log.SetFlags(0)
	control(http.MethodPost, "/reset", "")
	control(http.MethodPost, "/faults", `{"at": "after-commit", "do": "tcp-reset"}`)

	charge()

	var verdict struct{ Result string }
	judged := control(http.MethodGet, "/verdict", "")
	if err := json.Unmarshal(judged, &verdict); err != nil || verdict.Result != "pass" {
		log.Fatalf("verdict: %s", judged)
	}
	log.Print("verdict: pass")
}

func charge() {
	header := http.Header{
		"Authorization":   {"Bearer " + os.Getenv("BOB_API_KEY")},
		"Content-Type":    {"application/json"},
		"Idempotency-Key": {rand.Text()}, // once for the order, not once for each attempt
	}
	for attempt := 1; attempt <= 3; attempt++ {
		_, err := send(http.MethodPost, os.Getenv("BOB_BASE_URL")+"/api/v1/transactions", header, order)
		if err == nil {
			log.Printf("attempt %d: charged", attempt)
			return
		}
		log.Printf("attempt %d: %v", attempt, err)
	}
}

func control(method, path, body string) []byte {
	answer, err := send(method, os.Getenv("PAYSANDBOX_URL")+"/_sandbox"+path, http.Header{}, body)
	if err != nil {
		log.Fatal(err)
	}
	return answer
}

func send(method, url string, header http.Header, body string) ([]byte, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	// On a reused connection, net/http would resend in silence.
	request.Header, request.Close = header, true
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return nil, fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, err
}
