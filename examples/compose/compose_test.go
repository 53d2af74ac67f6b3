package compose_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testimage"
)

func TestTheMerchantReachesTheSandboxByName(t *testing.T) {
	builder := testimage.Builder(t)
	program := []string{"docker", "compose"}
	if exec.Command("docker", "compose", "version").Run() != nil {
		program = []string{need.Tool(t, "docker-compose")}
	}
	project := "paysandbox-test-" + strings.ToLower(rand.Text())
	compose := func(t *testing.T, arguments string) string {
		command := exec.Command(program[0], slices.Concat(program[1:], []string{"-p", project}, strings.Fields(arguments))...)
		command.Env = append(os.Environ(), "BUILDER="+builder)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
		return string(out)
	}
	const plain, secure = "-f compose.yaml -f testdata/offline.yaml", "-f compose.yaml -f compose.tls.yaml -f testdata/offline.yaml"
	t.Cleanup(func() { compose(t, secure+" down --volumes --rmi local") })

	for origin, files := range map[string]string{"http://paysandbox:8402": plain, "https://api.bob.example": secure} {
		t.Run(origin, func(t *testing.T) {
			t.Cleanup(func() { compose(t, files+" down --volumes") })
			// With no proxy between two containers, a reset arrives as a reset.
			want := `attempt 1: Post "` + regexp.QuoteMeta(origin) + `/.*connection reset by peer\s+attempt 2: charged\s+verdict: pass`
			if out := compose(t, files+" run --rm -T merchant"); !regexp.MustCompile(want).MatchString(out) {
				t.Errorf("the merchant printed:\n%s", out)
			}
		})
	}
}
