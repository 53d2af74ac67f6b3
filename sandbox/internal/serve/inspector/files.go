package inspector

import (
	"embed"
	"regexp"
	"strings"
)

//go:embed web
var web embed.FS

var importLine = regexp.MustCompile(`(?m)^import .* from "\./(.+)";\n`)

// scriptOf returns the module of the "page" or the "report", with each module that it needs in place
// of the first import of it. So modules must not share a top-level name, or rename what they import.
func scriptOf(entry string) string {
	included := map[string]bool{}
	var inline func(line string) string
	inline = func(line string) string {
		name := importLine.FindStringSubmatch(line)[1]
		if included[name] {
			return ""
		}
		included[name] = true
		return importLine.ReplaceAllStringFunc(source(name), inline)
	}
	return importLine.ReplaceAllStringFunc(source(entry+".js"), inline)
}

// styleOf returns the style sheet of the "page" or the "report".
func styleOf(entry string) string {
	return source("base.css") + source("timeline.css") + source(entry+".css")
}

// source returns an embedded file as a browser reads it, even from a checkout with CRLF line ends.
func source(name string) string {
	content, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err) // only this package's own files name one
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}
