package container

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/testcontainers/testcontainers-go"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// WithSeed makes ids and faults repeatable. Without it, the seed is random.
func WithSeed(seed int64) testcontainers.CustomizeRequestOption {
	return testcontainers.WithEnv(map[string]string{"PAYSANDBOX_SEED": strconv.FormatInt(seed, 10)})
}

// WithFixtures loads a fixtures file of the host into every namespace. It may be repeated.
func WithFixtures(file string) testcontainers.CustomizeRequestOption {
	return func(request *testcontainers.GenericContainerRequest) error {
		return passFile(request, "--fixtures", file)
	}
}

// WithScenario loads a built-in scenario, or a scenario file of the host, into the default namespace.
func WithScenario(nameOrFile string) testcontainers.CustomizeRequestOption {
	return func(request *testcontainers.GenericContainerRequest) error {
		found, err := scenario.Load(nameOrFile, apis.All())
		if err != nil {
			return err
		}
		if found.Builtin {
			request.Cmd = append(request.Cmd, "--scenario", found.Name)
			return nil
		}
		return passFile(request, "--scenario", nameOrFile)
	}
}

// passFile copies a file in under its own name, which the server's errors will cite. A copy, unlike
// a mount, also works with a remote engine.
func passFile(request *testcontainers.GenericContainerRequest, flag, file string) error {
	data, err := document.ReadFile(file)
	if err != nil {
		return err
	}
	inside := fmt.Sprintf("/files/%d/%s", len(request.Files), filepath.Base(file))
	request.Files = append(request.Files, testcontainers.ContainerFile{Reader: bytes.NewReader(data), ContainerFilePath: inside, FileMode: 0o644})
	request.Cmd = append(request.Cmd, flag, inside)
	return nil
}
