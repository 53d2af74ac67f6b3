// Floor is the least that an Echo server can do for a create: it reads the body and writes a fixed
// 600-byte answer. The benchmark measures paysandbox against it.
package main

import (
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/labstack/echo/v4"
)

func main() {
	answer := []byte(`"` + strings.Repeat("x", 598) + `"`)
	router := echo.New()
	router.Any("/*", func(c echo.Context) error {
		if _, err := io.ReadAll(c.Request().Body); err != nil {
			return err
		}
		return c.JSONBlob(http.StatusOK, answer)
	})
	listener, err := net.Listen("tcp", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.Serve(listener, router))
}
