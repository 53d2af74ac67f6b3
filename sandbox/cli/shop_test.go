package cli

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/fixtures"
)

// shop is the merchant that the scripts of `run` and `explore` judge. It is correct unless given a
// bug. It has no time-out, which a loaded machine could trip, so scripts pass a short --max-hang.
type shop struct {
	api, bug, keys string
	orders         int
	read, patient  bool
}

func runShop() {
	var s shop
	flag.StringVar(&s.api, "api", "bob", "bob, c2c, or checkout for Bob's checkout sessions")
	flag.StringVar(&s.bug, "bug", "", "new-key, no-retry, no-key, forgets-key, or late-new-key on the second order's third attempt")
	flag.StringVar(&s.keys, "keys", "", "a fixed start for the keys, in place of a random one")
	flag.IntVar(&s.orders, "orders", 1, "how many orders to place")
	flag.BoolVar(&s.read, "read", false, "read each payment back")
	flag.BoolVar(&s.patient, "patient", false, "heed Retry-After")
	flag.Parse()
	for order := 1; order <= s.orders; order++ {
		if err := s.place(order); err != nil {
			fmt.Printf("order %d failed: %v\n", order, err)
			os.Exit(1)
		}
		fmt.Printf("order %d placed\n", order)
	}
	os.Exit(0)
}

func (s *shop) place(order int) error {
	path, body := "/api/v1/transactions", fixtures.New(uint64(order)).BobTransaction().JSON()
	switch s.api {
	case "c2c":
		path, body = "/api/merchant/orders", fixtures.New(uint64(order)).C2CDeposit().JSON()
	case "checkout":
		path, body = "/api/v1/checkout-sessions", []byte(`{"amountCents":1999,"product":"Mug"}`)
	}
	key := s.storedKey(order)
	answer, err := s.call(http.MethodPost, path, body, func(attempt int) string {
		switch {
		case s.bug == "no-key":
			return ""
		case s.bug == "new-key", s.bug == "late-new-key" && order == 2 && attempt == 3:
			return rand.Text()
		}
		return key
	})
	if err != nil || !s.read {
		return err
	}
	var created struct {
		Data struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	if err = json.Unmarshal(answer, &created); err == nil {
		_, err = s.call(http.MethodGet, path+"/"+created.Data.ID, nil, func(int) string { return "" })
	}
	return err
}

func (s *shop) storedKey(order int) string {
	file := filepath.Join(os.Getenv("PAYSANDBOX_RUN_DIR"), strconv.Itoa(order))
	if stored, err := os.ReadFile(file); err == nil && s.bug != "forgets-key" {
		return string(stored)
	}
	key := fmt.Sprintf("%s-%d", cmp.Or(s.keys, rand.Text()), order)
	_ = os.WriteFile(file, []byte(key), 0o600)
	return key
}

var errRefused = errors.New("refused")

func (s *shop) call(method, path string, body []byte, key func(attempt int) string) (answer []byte, err error) {
	for attempt := 1; attempt <= 3; attempt++ {
		answer, err = s.send(method, path, body, key(attempt))
		if err == nil || errors.Is(err, errRefused) || s.bug == "no-retry" {
			break
		}
	}
	return answer, err
}

func (s *shop) send(method, path string, body []byte, key string) ([]byte, error) {
	origin, header := os.Getenv("BOB_BASE_URL"), http.Header{"Authorization": {"Bearer " + os.Getenv("BOB_API_KEY")}}
	if s.api == "c2c" {
		origin, header = os.Getenv("C2C_BASE_URL"), http.Header{"C2c-Api-Key": {os.Getenv("C2C_API_KEY")}}
	}
	request, err := http.NewRequest(method, origin+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	if key != "" {
		header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); s.patient {
		time.Sleep(time.Duration(seconds) * time.Second)
	}
	switch status := response.StatusCode; {
	case status < 300:
		return io.ReadAll(response.Body)
	case status >= 500, status == http.StatusConflict, status == http.StatusTooManyRequests:
		return nil, errors.New(response.Status)
	default:
		return nil, fmt.Errorf("%w: %s", errRefused, response.Status)
	}
}
