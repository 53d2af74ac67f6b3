// Package testimage builds the real Dockerfile for this module's tests, with no registry. Docker's
// layer cache makes repeated builds quick.
package testimage

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/paysandbox/paysandbox/internal/testing/need"
)

const module = "github.com/paysandbox/paysandbox"

// Image returns the ID of the image, built from the working tree. Without a Docker engine it ends
// the test. It also keeps testcontainers on loopback and turns off its reaper, which would need a
// pull, so a test must remove its own containers.
func Image(t testing.TB) string {
	t.Helper()
	return ready(t).image
}

// Builder returns an image that can be the Dockerfile's BUILDER. It has no shell, and only the
// packages that the binary imports.
func Builder(t testing.TB) string {
	t.Helper()
	return ready(t).builder
}

// Docker runs the docker command, and returns what it printed.
func Docker(t testing.TB, arguments ...string) string {
	t.Helper()
	out, err := docker(nil, arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

type images struct{ builder, image string }

var errNoEngine = errors.New("this test needs a Docker engine")

func ready(t testing.TB) images {
	t.Helper()
	built, err := build()
	if errors.Is(err, errNoEngine) {
		need.Skip(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	return built
}

var build = sync.OnceValues(func() (built images, err error) {
	if _, err := docker(nil, "version"); err != nil {
		return built, fmt.Errorf("%w: %w", errNoEngine, err)
	}
	_ = os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true")
	_ = os.Setenv("TESTCONTAINERS_HOST_OVERRIDE", "127.0.0.1")
	// Test packages run side by side. The second to get here finds all in the cache.
	unlock, err := lockedfile.MutexAt(filepath.Join(os.TempDir(), fmt.Sprintf("paysandbox-image-%d.lock", os.Getuid()))).Lock()
	if err != nil {
		return built, err
	}
	defer unlock()

	packages, err := listPackages()
	if err != nil {
		return built, err
	}
	trackSources(packages)
	if built.builder, err = standIn(packages); err != nil {
		return built, err
	}
	root := packages[len(packages)-1].Dir
	// Without a tag of its own, the image would be deleted with the tag that Compose's test gives it.
	place := sha256.Sum256([]byte(root))
	tag := fmt.Sprintf("paysandbox-test:%x", place[:6])
	built.image, err = docker(nil, "build", "--quiet", "--force-rm", "--tag", tag, "--build-arg", "BUILDER="+built.builder, root)
	return built, err
})

// trackSources touches the image's sources, since `go test` reuses a result unless a file that the
// test process itself looked at has changed.
func trackSources(packages []goPackage) {
	for _, p := range packages {
		if p.Module.Main {
			_, _ = os.ReadDir(p.Dir)
		}
	}
}

func docker(input io.Reader, arguments ...string) (string, error) {
	command := exec.Command("docker", arguments...)
	command.Stdin = input
	return output(command)
}

func output(command *exec.Cmd) (string, error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", command, err, out, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
