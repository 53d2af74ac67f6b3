package journal

import (
	"net/http"
	"strings"
)

// Header is a request's headers as "Name:value" lines, a fraction of the size of the map.
type Header string

// Compact packs the headers of a request that net/http has parsed, so none holds a line break.
func Compact(host string, header http.Header) Header {
	size := len("Host:\n") + len(host)
	for name, values := range header {
		for _, value := range values {
			size += len(name) + len(value) + len(":\n")
		}
	}
	var lines strings.Builder
	lines.Grow(size)
	add := func(name, value string) {
		lines.WriteString(name)
		lines.WriteByte(':')
		lines.WriteString(value)
		lines.WriteByte('\n')
	}
	add("Host", host)
	for name, values := range header {
		for _, value := range values {
			add(name, value)
		}
	}
	return Header(lines.String())
}

// Expand undoes Compact.
func (h Header) Expand() http.Header {
	header := http.Header{}
	for line := range strings.Lines(string(h)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		header[name] = append(header[name], value)
	}
	return header
}
