// Package inspector holds the web page that shows a sandbox at work, and writes the same timelines as
// a report in one file. The page is static: all that it shows and does goes through the control API.
package inspector

import (
	"io"
	"net/http"

	"github.com/skip2/go-qrcode"
)

// pagePolicy allows the page's own files and calls, and no markup made from strings.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// qrScale is the width of a QR code's squares, in pixels.
const qrScale = 4

// Routes returns the handlers of GET requests, by their path under /_sandbox. None of them reads the
// sandbox's state, so none needs the admin token.
func Routes() map[string]http.HandlerFunc {
	page := serveText("text/html", "index.html")
	routes := map[string]http.HandlerFunc{
		"": page, "/": page, "/inspector/qr.png": serveQR, "/inspector/choices.json": serveChoices,
	}
	for pattern, mediaType := range map[string]string{"*.js": "text/javascript", "*.css": "text/css", "*.svg": "image/svg+xml"} {
		for _, name := range filesLike(pattern) {
			routes["/inspector/"+name] = serveText(mediaType, name)
		}
	}
	return routes
}

// serveText reads its text only when asked, since most sandboxes are never looked at.
func serveText(mediaType, name string) http.HandlerFunc {
	return func(writer http.ResponseWriter, _ *http.Request) {
		protect(writer.Header())
		writer.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		_, _ = io.WriteString(writer, source(name)) // the only error is a viewer that has gone
	}
}

// serveQR draws the text in the query, since the page has no library to do so.
func serveQR(writer http.ResponseWriter, request *http.Request) {
	protect(writer.Header())
	picture, err := qrcode.Encode(request.URL.Query().Get("text"), qrcode.Medium, -qrScale)
	if err != nil {
		http.Error(writer, "text: "+err.Error(), http.StatusBadRequest)
		return
	}
	writer.Header().Set("Content-Type", "image/png")
	_, _ = writer.Write(picture) // the only error is a viewer that has gone
}

func protect(header http.Header) {
	header.Set("Content-Security-Policy", pagePolicy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	// The next sandbox on this port may be another version.
	header.Set("Cache-Control", "no-cache")
}
