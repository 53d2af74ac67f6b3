package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// tolerance is how old a signature may be. An older one may be a recording.
const tolerance = 5 * time.Minute

func (s *shop) receiveWebhook(w http.ResponseWriter, r *http.Request) {
	// The signature covers these very bytes, so check it before anything parses them.
	raw, err := io.ReadAll(r.Body)
	if err != nil || !signedByBob(raw, r.Header.Get("X-Webhook-Signature"), s.webhookSecret) {
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}
	var event struct {
		Event string      `json:"event"`
		Data  transaction `json:"data"`
	}
	if err := json.Unmarshal(raw, &event); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// Events come in any order, so none of the others may undo this one. They all get 200, or Bob
	// would send them again.
	if event.Event == "transaction.paid" {
		s.books.notePaid(event.Data)
	}
}

// signedByBob checks a v2 header, which reads t=SECONDS,v1=HEX.
func signedByBob(body []byte, header, secret string) bool {
	stamp, signature, _ := strings.Cut(strings.TrimPrefix(header, "t="), ",v1=")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(stamp + "."))
	mac.Write(body)
	return hmac.Equal([]byte(signature), []byte(hex.EncodeToString(mac.Sum(nil))))
}
