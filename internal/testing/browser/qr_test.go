package browser

import (
	"testing"

	"github.com/skip2/go-qrcode"
)

func TestReadsACodeWhoseDataLooksLikeACorner(t *testing.T) {
	const want = "https://pix.paysandbox.invalid/qr/136"
	picture, err := qrcode.Encode(want, qrcode.Medium, -4)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := readQR(picture); got != want {
		t.Errorf("read %q, with the error %v", got, err)
	}
}
