package browser

import (
	"bytes"
	"fmt"
	"image/png"

	"github.com/chromedp/chromedp"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// frame is the margin of a picture that may hold a border. It lies within a code's quiet zone.
const frame = 8

// ScanQR returns the text of the QR code that an element shows on the screen.
func (tab *Tab) ScanQR(selector string) string {
	tab.t.Helper()
	tab.Await(fmt.Sprintf("(e => e && e.complete !== false)(%s)", find(selector, "")))
	text, err := readQR(Run(tab, chromedp.Screenshot(chromedp.CSS(selector))))
	if err != nil {
		tab.t.Fatalf("%s shows no QR code: %v", selector, err)
	}
	return text
}

// readQR takes the picture to be one upright code. gozxing's search for a code is misled by the data
// of about one sound code in a hundred.
func readQR(file []byte) (string, error) {
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return "", err
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	if err != nil {
		return "", err
	}
	if bitmap, err = bitmap.Crop(frame, frame, bitmap.GetWidth()-2*frame, bitmap.GetHeight()-2*frame); err != nil {
		return "", err
	}
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	if err != nil {
		return "", err
	}
	return result.GetText(), nil
}
