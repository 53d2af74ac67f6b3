package document

import (
	"reflect"
	"regexp"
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
	const escaped = `{"name":"030 \u00e9\/\ud83d\ude00","maxAmount":10,"enabled":true,"items":[{"name":"03001234567"}]}`
	utf16 := func(source string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
		return encoded
	}
	for name, source := range map[string]string{
		"clean":            clean,
		"BOM":              "\ufeff" + clean,
		"UTF-16":           utf16(clean),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":      "\n\n" + strings.ReplaceAll(clean, "\n", "  \n\n"),
		"markers":          "---\n" + clean + "---\n",
		"letter case":      "NAME: 030 é/😀\nmax_amount: '010'\nEnabled: Yes\nitems: [{Name: 03001234567}]",
		"merge":            "<<: {name: 030 é/😀, maxAmount: 1}\nmaxAmount: 10.0\nenabled: true\nitems: [{name: 03001234567}]",
		"JSON":             "{\n\t\"name\":\"030 é/😀\",\n\t\"maxAmount\":10,\"enabled\":true,\"items\":[{\"name\":\"03001234567\"}]}",
		"JSON escapes":     escaped,
		"JSON, BOM":        "\ufeff" + escaped,
		"JSON, UTF-16":     utf16(escaped),
		"JSON, last comma": `{"name":"030 é/😀","maxAmount":10,"enabled":true,"items":[{"name":"03001234567"},],}`,
		"tabs in lines":    strings.NewReplacer(": ", ":\t", "\n", "\t\n").Replace(clean),
		"anchor":           "enabled: true\nname: 030 é/😀\nmaxAmount: 10\n<<: {items: &list [{name: 03001234567}]}\nitems: *list",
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
		"name: a\nitems:\n  - maxAmont: 1":                `f.yaml:3: items[0].maxAmont: the field "maxAmont" is unknown; did you mean "maxAmount"?`,
		"name: a\nmaxAmount: 1.000":                       `f.yaml:2: maxAmount: "1.000" is not a whole number`,
		"name: a\nName: b":                                "f.yaml:2: Name: is given twice",
		"name: [a]":                                       "f.yaml:1: name: must be a single value",
		"items: a":                                        "f.yaml:1: items: must be a list",
		"name: a\n---\nname: b":                           "f.yaml:3: a second document",
		"name: a\n\tenabled: true":                        "f.yaml:2: not valid YAML or JSON",
		"\"\\e[2J\": 1":                                   `f.yaml:1: \x1b[2J:`,
		"{\r\n\"items\": [\n{},\n{\"nmae\": 1}]}":         "f.yaml:4: items[1].nmae: ",
		"{\"name\": 1,\n\"name\": 2}":                     "f.yaml:2: name: is given twice",
		strings.Repeat("[", 66) + strings.Repeat("]", 66): "limit of 64 levels",
		"items: &loop [{items: *loop}]":                   "limit of 64 levels",
		bomb:                                              "4000000 values",
		strings.Repeat("#", MaxBytes+1):                   "limit of 16 MiB",
	} {
		if _, err := load(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}

func TestErrorsNameTheSlip(t *testing.T) {
	for source, want := range map[string]string{
		"items:\n\t- name: a":                     "2: .*indent with spaces",
		"name:\u00a0a\nenabled: true":             "2: .*no-break space",
		"items:\n\u00a0\u00a0- name: a":           "2: .*no-break space",
		"```yaml\nname: a\n```":                   "1: .*remove the ``` lines",
		"{\n// mine\n\"name\": \"a\"}":            "2: .*JSON has no comments",
		"{\"name\": \"a\" // mine\n}":             "1: .*JSON has no comments",
		"// mine\n{\n\"name\": \"a\"}":            "3: .*JSON has no comments",
		"%YAML 1.2\n---\nname: a":                 "1: .*remove the %YAML line",
		"name:a\nenabled: true":                   "2: .*space after the colon",
		"{name:a}":                                "1: .*space after the colon",
		"name: *-7":                               "1: .*put quotes around",
		"name: Outage: long":                      "1: .*put quotes around",
		"{maxAmount: 19,99}":                      "1: .*a comma ends a value",
		"enabled: true\nname: caf\xe9 quente":     "2: .*save the file as UTF-8",
		"enabled: true\nname: 'open\nitems: []\n": "4: .*quoted scalar from line 2",
	} {
		if _, err := load(source); err == nil || !regexp.MustCompile("^f.yaml:"+want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestErrorsBlameNoSlipThatWasNotMade(t *testing.T) {
	for _, source := range []string{"{\n\t\"items\": [\n\t\ttrue}", "name: a # note: b\n]"} {
		if _, err := load(source); err == nil || strings.Contains(err.Error(), ";") {
			t.Errorf("%q: got %v, want an error with no advice", source, err)
		}
	}
}

func TestJSONStringsKeepWhatYAMLWouldFold(t *testing.T) {
	const want = "a\u0085b\u2028 c\x7f"
	if got, err := load(`{"name":"` + want + `"}`); err != nil || got.Name != want {
		t.Errorf("got %q, %v", got.Name, err)
	}
}

func TestAmounts(t *testing.T) {
	for typed, want := range map[string]Amount{
		"1500.50": "1500.50", "0010": "10", "00.5": "0.5", ".5": "0.5", "+5": "5", "0": "0", "1e-07": "1e-07",
		"0.125": "0.125", "1500.125": "1500.125", "1.5000": "1.5000",
		"1.500": "", "250.000": "", "1,5": "", "1,500.00": "", "1.500,00": "", "1 500": "", "R$ 5": "", "-5": "", "e5": "", "": "",
	} {
		var got Amount
		if err := got.UnmarshalText([]byte(typed)); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestJSONKeepsNumbersAsTyped(t *testing.T) {
	root, _ := Parse("", []byte("a: [0.10, 1234567890123456789012, 0300, '7', True, ~, 12E4]"))
	got, err := root.JSON()
	if want := `{"a":[0.10,1234567890123456789012,"0300","7",true,null,12E4]}`; err != nil || string(got) != want {
		t.Fatalf("got %s, %v", got, err)
	}
}
