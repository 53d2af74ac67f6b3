package container_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/testimage"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/container"
)

func TestTheExampleBuildsTheImageFromAUsersOwnModule(t *testing.T) {
	t.Parallel()
	builder, folder := testimage.Builder(t), t.TempDir()
	root, err := filepath.Abs("../..")
	testkit.Check(t, errors.Join(err, os.CopyFS(folder, os.DirFS("../../examples/container"))))
	// With this module's requirements, the user's needs no download.
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		testkit.Check(t, errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, 0o600)))
	}
	goCommand := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Env = folder, append(os.Environ(), "BUILDER="+builder, "GOWORK=off")
		return testkit.MustRun(t, command)
	}
	const module = "github.com/paysandbox/paysandbox"
	goCommand("mod", "edit", "-module", "shop.example/checkout", "-require", module+"@v0.0.0", "-replace", module+"="+root)
	if out := goCommand("test", "-tags", "docker", "-v"); !strings.Contains(out, "--- PASS: TestATimeoutAfterTheCommitChargesOnce") {
		t.Errorf("the example printed:\n%s", out)
	}
}

func TestBuildSaysWhenTheModuleIsNotRequired(t *testing.T) {
	t.Chdir(filepath.Dir(testkit.File(t, "go.mod", "module shop.example/checkout")))
	if _, err := container.Build(t.Context()); err == nil || !strings.Contains(err.Error(), "not a known dependency") {
		t.Errorf("got %v", err)
	}
}
