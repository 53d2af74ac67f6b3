package testimage_test

import (
	"archive/tar"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/internal/testing/testimage"
)

func TestImageIsSmallAndHoldsOneProgram(t *testing.T) {
	image := testimage.Image(t)
	size, user, _ := strings.Cut(testimage.Docker(t, "image", "inspect", "--format", "{{.Size}} {{.Config.User}}", image), " ")
	if bytes, err := strconv.Atoi(size); err != nil || bytes >= 20_000_000 {
		t.Errorf("the image has %s bytes, want under 20 MB", size)
	}
	if user != "65532:65532" {
		t.Errorf("the image runs as %q", user)
	}

	id := testimage.Docker(t, "create", image)
	t.Cleanup(func() { testimage.Docker(t, "rm", id) })
	var programs []string
	for files := tar.NewReader(strings.NewReader(testimage.Docker(t, "export", id))); ; {
		file, err := files.Next()
		if err == io.EOF {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		if file.Size > 0 && file.Mode&0o111 != 0 {
			programs = append(programs, file.Name)
		}
	}
	if !slices.Equal(programs, []string{"usr/local/bin/paysandbox"}) {
		t.Errorf("the image holds the programs %q", programs)
	}
}

func TestHealthCheckPassesWithAnAdminTokenAndStopIsClean(t *testing.T) {
	id := testimage.Docker(t, "run", "--detach", "--network", "none", "--read-only", "--health-interval", "200ms",
		testimage.Image(t), "--admin-token", "secret")
	t.Cleanup(func() { testimage.Docker(t, "rm", "--force", id) })
	inspect := func(format string) string { return testimage.Docker(t, "inspect", "--format", format, id) }

	for inspect("{{.State.Health.Status}}") == "starting" {
		time.Sleep(100 * time.Millisecond)
	}
	if status := inspect("{{.State.Health.Status}}"); status != "healthy" {
		t.Fatalf("the container is %s: %s", status, inspect("{{json .State}}"))
	}

	// After the second, Docker kills it, and the code is 137.
	testimage.Docker(t, "stop", "-t", "1", id)
	if code := inspect("{{.State.ExitCode}}"); code != "0" {
		t.Errorf("the exit code is %s", code)
	}
}
