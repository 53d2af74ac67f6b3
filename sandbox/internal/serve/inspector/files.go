package inspector

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

// filesLike returns the names of the embedded files that match a pattern.
func filesLike(pattern string) []string {
	names, err := fs.Glob(web, "web/"+pattern)
	if err != nil {
		panic(err) // only this package's own files give one
	}
	for i, name := range names {
		names[i] = path.Base(name)
	}
	return names
}

// source returns an embedded file as a browser reads it, even from a checkout with CRLF line ends.
func source(name string) string {
	content, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err) // only this package's own files name one
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}
