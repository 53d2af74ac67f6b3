package pix

import (
	"strconv"
	"strings"
	"testing"
)

func TestChecksum(t *testing.T) {
	// Banco Central's example, and the same with an amount whose checksum starts with a zero.
	const start = "00020126580014br.gov.bcb.pix0136123e4567-e12b-12d1-a456-426655440000520400005303986"
	const end = "5802BR5913Fulano de Tal6008BRASILIA62070503***"
	for code, sum := range map[string]string{start + end: "1D3D", start + "54040.83" + end: "02A7"} {
		if got := string(appendChecksum([]byte(code))); got != code+"6304"+sum {
			t.Errorf("got %s, want the checksum %s", got, sum)
		}
	}
}

func fields(t *testing.T, code string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for code != "" {
		length, err := strconv.Atoi(code[2:4])
		if err != nil || len(code) < 4+length {
			t.Fatalf("%q starts with no field", code)
		}
		found[code[:2]], code = code[4:4+length], code[4+length:]
	}
	return found
}

func TestCodeIsWellFormed(t *testing.T) {
	for cents, amount := range map[int64]string{1: "0.01", 83: "0.83", 1990: "19.90", 50_000_000: "500000.00"} {
		code := Code(strings.Repeat("a", 50), cents)
		got := fields(t, code)
		for id, want := range map[string]string{"00": "01", "52": "0000", "53": "986", "54": amount, "58": "BR", "62": "0503***"} {
			if got[id] != want {
				t.Errorf("field %s of %s is %q, want %q", id, code, got[id], want)
			}
		}
		if name, city := len(got["59"]), len(got["60"]); name < 1 || name > 25 || city < 1 || city > 15 {
			t.Errorf("the name or the city of %s has a wrong length", code)
		}
		if want := string(appendChecksum([]byte(code[:len(code)-8]))); code != want {
			t.Errorf("got %s, want %s", code, want)
		}
	}
}

func TestNoBankCanPayACode(t *testing.T) {
	account := fields(t, fields(t, Code("charge", 100))["26"])
	host, _, _ := strings.Cut(account["25"], "/")
	if account["00"] != "br.gov.bcb.pix" || account["01"] != "" || !strings.HasSuffix(host, ".invalid") {
		t.Errorf("the account is %v, want no Pix key, and a URL under a reserved name", account)
	}
}
