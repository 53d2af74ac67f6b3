package process

import (
	"regexp"
	"strings"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	tailBytes      = 16 << 10
	tailLines      = 20
	lineCharacters = 300
)

// styling finds the sequences that colour text or move the cursor, which would only be noise once escaped.
var styling = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`)

// Tail is a writer that keeps only the end of what it is given. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	if len(t.kept) > 2*tailBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-tailBytes:]...)
	}
	return len(data), nil
}

// Lines returns the last lines that are not blank, safe to print.
func (t *Tail) Lines() []string {
	t.mu.Lock()
	plain := styling.ReplaceAllString(string(t.kept), "")
	t.mu.Unlock()
	var lines []string
	for _, line := range strings.FieldsFunc(plain, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " "); line != "" {
			lines = append(lines, text.Clip(text.Printable(line), lineCharacters))
		}
	}
	return lines[max(0, len(lines)-tailLines):]
}
