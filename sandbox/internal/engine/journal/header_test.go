package journal

import (
	"net/http"
	"reflect"
	"strings"
	"testing"
)

func TestHeadersComeBackAsTheyWereSent(t *testing.T) {
	j := New(1, 1)
	for _, keys := range [][]string{nil, {"a"}, {"b"}, {""}, {"a", "b"}} {
		for _, padding := range []string{"", strings.Repeat("x:", maxSharedSize)} {
			sent := http.Header{"Accept": {"z", "a"}, "X-Padding": {padding}}
			if keys != nil {
				sent[keyHeader] = keys
			}
			got := j.Compact("shop", sent).expand(strings.Join(keys, ", "))
			if sent.Set("Host", "shop"); !reflect.DeepEqual(got, sent) {
				t.Errorf("got %.80q, want %.80q", got, sent)
			}
		}
	}
}
