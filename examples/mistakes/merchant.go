package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/examples/go/once"
)

type merchant struct{ api, bug, dir string }

func (m merchant) checkout(order, price string) error {
	cents, err := once.Cents(price)
	if err != nil {
		return err
	}
	if m.bug == floatCents {
		reais, _ := strconv.ParseFloat(price, 64)
		cents = int64(reais * 100)
	}
	key, err := m.key(order)
	if err != nil {
		return err
	}
	id, err := m.charge(order, cents, key)
	if err != nil || id == "" { // C2C has no reads, and Bob's 202 no id
		return err
	}
	read := func() error {
		_, err := m.call(http.MethodGet, "/"+id, "", nil)
		return err
	}
	if m.bug != readFailure {
		return m.retry(read)
	}
	if read() != nil {
		_, err = m.charge(order, cents, rand.Text())
	}
	return err
}

func (m merchant) key(order string) (string, error) {
	switch m.bug {
	case noKey:
		return "", nil
	case broadKey:
		return "ana@example.com", nil
	case objectKey:
		return "[object Object]", nil
	case keyInMemory:
		return rand.Text(), nil
	}
	file := filepath.Join(m.dir, order+".key")
	if stored, err := os.ReadFile(file); err == nil {
		return string(stored), nil
	}
	key := rand.Text()
	return key, os.WriteFile(file, []byte(key), 0o600)
}

func (m merchant) charge(order string, cents int64, key string) (id string, err error) {
	first := strings.NewReader(m.body(order, cents))
	err = m.retry(func() error {
		body := strings.NewReader(m.body(order, cents))
		switch m.bug {
		case newKey:
			key = rand.Text()
		case spentReader:
			body = first
		}
		id, err = m.call(http.MethodPost, "", key, body)
		var answer refusal
		if m.bug == requeue && errors.As(err, &answer) && answer.status == http.StatusTooManyRequests {
			key = rand.Text()
		}
		return err
	})
	return id, err
}

func (m merchant) body(order string, cents int64) string {
	stamp := ""
	if m.bug == timeInBody {
		stamp = time.Now().Format(" 15:04:05.000")
	}
	if m.api == "c2c" {
		return fmt.Sprintf(`{"orderType": "Deposit", "amount": %d.%02d, "currency": "BRL", "walletType": "Pix",
			"merchantOrderRef": %q, "signature": "unchecked"}`, cents/100, cents%100, order+stamp)
	}
	return fmt.Sprintf(`{"payment": {"product": %q, "amountCents": %d}, "originDomain": "shop.example.com",
		"customer": {"name": "Ana Souza", "email": "ana@example.com", "document": "52998224725", "documentType": "CPF",
			"address": {"street": "Rua das Flores", "streetNumber": "100", "neighborhood": "Centro",
				"zipCode": "01001000", "city": "São Paulo", "state": "SP"}}}`, "Gift card"+stamp, cents)
}

// refusal is an answer that is not a success.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r refusal) Error() string { return fmt.Sprint("HTTP ", r.status) }

// retry makes the three attempts that the standard set asks for.
func (m merchant) retry(attempt func() error) error {
	for n := 1; ; n++ {
		err := attempt()
		var answer refusal
		if errors.As(err, &answer) {
			busy := answer.status == http.StatusConflict && m.api == "bob" && m.bug != conflict
			if answer.status < 500 && answer.status != http.StatusTooManyRequests && !busy {
				return err
			}
		}
		if err == nil || n == 3 {
			return err
		}
		time.Sleep(answer.retryAfter + time.Duration(n)*10*time.Millisecond)
	}
}

// call returns the id of the Bob transaction in the answer, if there is one.
func (m merchant) call(method, path, key string, body io.Reader) (id string, err error) {
	url, header, credential := os.Getenv("BOB_BASE_URL")+"/api/v1/transactions", "Authorization", "Bearer "+os.Getenv("BOB_API_KEY")
	if m.api == "c2c" {
		url, header, credential = os.Getenv("C2C_BASE_URL")+"/api/merchant/orders", "C2C-API-Key", os.Getenv("C2C_API_KEY")
	}
	request, err := http.NewRequest(method, url+path, body)
	if err != nil {
		return "", err
	}
	request.Header.Set(header, credential)
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := (&http.Client{Timeout: 35 * time.Second}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return "", refusal{response.StatusCode, time.Duration(seconds) * time.Second}
	}
	var answer struct{ Data struct{ ID string } }
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer.Data.ID, err
}
