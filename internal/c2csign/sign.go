// Package c2csign computes the signature of a C2C body, for the generator and the verifier alike.
// The algorithm is the sandbox's assumption (rule C2C-SIG-6), since C2C's own is not public.
package c2csign

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Canonical returns the text that is signed: the RFC 8785 form of a JSON object, less its signature.
func Canonical(object []byte) ([]byte, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, err
	}
	delete(members, "signature")
	unsigned, err := json.Marshal(members)
	if err != nil {
		return nil, err
	}
	canonical := jsontext.Value(unsigned)
	err = canonical.Canonicalize()
	return canonical, err
}

// Sign returns the lower-case hex HMAC-SHA256 of a JSON object's Canonical text.
func Sign(object []byte, secret string) (string, error) {
	canonical, err := Canonical(object)
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(canonical)
	return hex.EncodeToString(mac.Sum(nil)), nil
}
