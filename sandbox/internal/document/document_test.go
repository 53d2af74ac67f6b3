package document

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type sample struct {
	Name      string   `json:"name"`
	MaxAmount int      `json:"maxAmount"`
	Enabled   *bool    `json:"enabled"`
	Items     []sample `json:"items"`
}

func load(source string) (sample, error) {
	var got sample
	root, err := Parse("f.yaml", []byte(source))
	if err != nil {
		return got, err
	}
	return got, root.Decode(&got)
}

func TestOrdinaryWaysOfSavingReadTheSame(t *testing.T) {
	const clean = "name: 030 é/😀\nmaxAmount: 10\nenabled: true\nitems:\n  - name: 03001234567\n"
	want := sample{Name: "030 é/😀", MaxAmount: 10, Enabled: new(true), Items: []sample{{Name: "03001234567"}}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, source := range map[string]string{
		"clean":        clean,
		"BOM":          "\ufeff" + clean,
		"UTF-16":       utf16,
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":  "\n\n" + strings.ReplaceAll(clean, "\n", "  \n\n"),
		"markers":      "---\n" + clean + "---\n",
		"letter case":  "NAME: 030 é/😀\nmax_amount: '010'\nEnabled: Yes\nitems: [{Name: 03001234567}]",
		"merge":        "<<: {name: 030 é/😀, maxAmount: 1}\nmaxAmount: 10.0\nenabled: true\nitems: [{name: 03001234567}]",
		"JSON":         "{\n\t\"name\":\"030 é/😀\",\n\t\"maxAmount\":10,\"enabled\":true,\"items\":[{\"name\":\"03001234567\"}]}",
		"JSON escapes": `{"name":"030 \u00e9\/\ud83d\ude00","maxAmount":10,"enabled":true,"items":[{"name":"03001234567"}]}`,
	} {
		if got, err := load(source); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestErrorsNameFileLineAndField(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for level := '1'; level <= '9'; level++ {
		bomb += "a" + string(level) + ": &a" + string(level) + " [" + strings.Repeat("*a"+string(level-1)+", ", 9) + "]\n"
	}
	for source, want := range map[string]string{
		"name: a\nitems:\n  - maxAmont: 1": `f.yaml:3: items[0].maxAmont: the field "maxAmont" is unknown; did you mean "maxAmount"?`,
		"name: a\nmaxAmount: 1.000":        `f.yaml:2: maxAmount: "1.000" is not a whole number`,
		"name: a\nName: b":                 "f.yaml:2: Name: is given twice",
		"name: [a]":                        "f.yaml:1: name: must be a single value",
		"items: a":                         "f.yaml:1: items: must be a list",
		"name: a\n---\nname: b":            "f.yaml:3: a second document",
		"name: a\n\tenabled: true":         "f.yaml:2: not valid YAML or JSON",
		"\"\\e[2J\": 1":                    `f.yaml:1: \x1b[2J:`,
		"items: &loop [{items: *loop}]":    "limit of 64 levels",
		bomb:                               "4000000 values",
		strings.Repeat("#", MaxBytes+1):    "limit of 16 MiB",
	} {
		if _, err := load(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}

func TestJSONKeepsNumbersAsTyped(t *testing.T) {
	root, _ := Parse("", []byte("a: [0.10, 1234567890123456789012, 0300, '7', True, ~]"))
	got, err := root.JSON()
	if want := `{"a":[0.10,1234567890123456789012,"0300","7",true,null]}`; err != nil || string(got) != want {
		t.Fatalf("got %s, %v", got, err)
	}
}
