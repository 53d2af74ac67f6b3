package container

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/testcontainers/testcontainers-go"
)

const module = "github.com/paysandbox/paysandbox"

// Build makes the image from the source of this module that the go command finds from the working
// directory, and returns its name. The image is kept, so that Docker's cache makes the next call quick.
func Build(ctx context.Context, options ...BuildOption) (string, error) {
	image, err := build(ctx, options)
	if err != nil {
		return "", fmt.Errorf("build the paysandbox image: %w", err)
	}
	return image, nil
}

// BuildOption sets up [Build].
type BuildOption func(*testcontainers.FromDockerfile)

// WithBuildArg sets an argument of the Dockerfile: BUILDER, the image with the Go toolchain; GOPROXY;
// or VERSION, which the server reports.
func WithBuildArg(name, value string) BuildOption {
	return func(from *testcontainers.FromDockerfile) { from.BuildArgs[name] = &value }
}

func build(ctx context.Context, options []BuildOption) (string, error) {
	version, folder, err := findSource(ctx)
	if err != nil {
		return "", err
	}
	// Projects on one machine may use different copies, so each copy has a tag of its own.
	place := sha256.Sum256([]byte(folder))
	var log bytes.Buffer
	from := testcontainers.FromDockerfile{
		Context: folder, Repo: "paysandbox", Tag: fmt.Sprintf("source-%x", place[:6]), KeepImage: true,
		BuildArgs: map[string]*string{}, BuildLogWriter: &log,
	}
	if version != "" {
		WithBuildArg("VERSION", version)(&from)
	}
	for _, option := range options {
		option(&from)
	}
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return "", err
	}
	defer provider.Close()
	image, err := provider.BuildImage(ctx, &testcontainers.ContainerRequest{FromDockerfile: from})
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, &log)
	}
	return image, nil
}

// findSource returns no version for a working copy.
func findSource(ctx context.Context) (version, folder string, err error) {
	var complaints bytes.Buffer
	// A vendor folder lacks the Dockerfile and the main package, so it is passed over.
	list := exec.CommandContext(ctx, "go", "list", "-mod=readonly", "-m", "-f", "{{if not .Replace}}{{.Version}}{{end}} {{.Dir}}", module)
	list.Stderr = &complaints
	out, err := list.Output()
	if err != nil {
		return "", "", fmt.Errorf("go list: %s", cmp.Or(strings.TrimSpace(complaints.String()), err.Error()))
	}
	if version, folder, _ = strings.Cut(strings.TrimRight(string(out), "\r\n"), " "); folder == "" {
		return "", "", errors.New("its source is not on this machine: run `go mod download " + module + "`")
	}
	return version, folder, nil
}
