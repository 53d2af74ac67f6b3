// Package buyer draws the pages that stand in for Bob's hosted checkout and a bank's 3-D Secure
// challenge. A page is one self-contained answer, and works without its script.
package buyer

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"sync"
	"time"

	"github.com/skip2/go-qrcode"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Page is a payment as its buyer sees it. Method and Status use the control API's words.
type Page struct {
	// Challenge makes it a 3-D Secure page.
	Challenge               bool
	Shop, Payment, Customer string
	Amount, Method, Status  string
	Items                   []Item
	// PixCode, Card and Dollars are each for one method.
	PixCode, Card, Dollars string
	Expires                time.Time
	// Open is true while the payment can be paid or fail.
	Open, CanExpire bool
	// Fate tells what happens if no button is pressed, unless that is the ordinary expiry.
	Fate string
	// ReturnURL leads to the shop. RefusedURL is one that is shown and never followed.
	ReturnURL, RefusedURL string
}

// Item is one line of the order. Price is that of one unit, and may be empty.
type Item struct {
	Name, Price string
	Quantity    int64
}

// Render answers with the page.
func (p *Page) Render() provider.Response { return render(http.StatusOK, "payment", p) }

// Refuse answers with a page that holds only a reason.
func Refuse(status int, reason string) provider.Response {
	answer := render(status, "refusal", reason)
	answer.Hint = reason
	return answer
}

// Status answers the script of an open page, which asks whether the payment has moved.
func Status(status string) provider.Response {
	return provider.Response{Status: http.StatusOK, Header: header("text/plain"), Body: []byte(status)}
}

// Redirect sends the buyer on.
func Redirect(target string) provider.Response {
	return provider.Response{Status: http.StatusSeeOther, Header: append(header("text/plain"), provider.Field{Name: "Location", Value: target})}
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"qr":     qrImage,
	}).Parse(markup))
})

func render(status int, name string, data any) provider.Response {
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name, data); err != nil {
		panic(err) // no value of a Page can cause one
	}
	return provider.Response{Status: status, Header: header("text/html"), Body: body.Bytes()}
}

func qrImage(code string) (template.URL, error) {
	const pixelsPerModule = 4
	image, err := qrcode.Encode(code, qrcode.Medium, -pixelsPerModule)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(image)), err
}

// policy lets nothing in but the page's own style and script. Browsers hold a form's redirects to
// form-action too, and a shop's return URL may lead on to any site. Any site may frame a page, since
// shops embed checkouts and challenges.
var policy = sync.OnceValue(func() string {
	return "default-src 'none'; base-uri 'none'; img-src data:; connect-src 'self'; form-action http: https:; " +
		"style-src " + hashSource(style) + "; script-src " + hashSource(script)
})

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func header(mediaType string) []provider.Field {
	return []provider.Field{
		{Name: "Content-Type", Value: mediaType + "; charset=utf-8"},
		{Name: "Content-Security-Policy", Value: policy()},
		{Name: "X-Content-Type-Options", Value: "nosniff"},
		{Name: "Referrer-Policy", Value: "no-referrer"},
		{Name: "Cache-Control", Value: "no-store"},
	}
}
