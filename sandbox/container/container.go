// Package container is the testcontainers-go module for paysandbox. A [Container] has the same
// fields and helpers as a sandbox that runs in the test's own process.
//
// No image is published: [Build] makes one from the version of this module that your go.mod names.
package container

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

const port = "8402/tcp"

// Container is a sandbox in a container. The embedded Sandbox is its default namespace, as reached
// through the published port, and is nil unless Run started it. Other containers on its network
// reach it on port 8402.
type Container struct {
	testcontainers.Container
	*sandbox.Sandbox
}

// Run starts a container from an image, and waits until it serves. If the server refuses to start,
// the error holds what it printed. A container may be returned beside an error, to be terminated.
//
// Any flag of `paysandbox serve` can be set by its PAYSANDBOX_* variable, with testcontainers.WithEnv.
// As with sandbox.Start, connections are not kept alive, unless PAYSANDBOX_NO_KEEP_ALIVE is "false".
func Run(ctx context.Context, img string, opts ...testcontainers.ContainerCustomizer) (*Container, error) {
	defaults := []testcontainers.ContainerCustomizer{
		testcontainers.WithExposedPorts(port),
		testcontainers.WithEnv(map[string]string{"PAYSANDBOX_NO_KEEP_ALIVE": "true"}),
		// A published port accepts connections before the server listens, so only an answer will do.
		testcontainers.WithWaitStrategy(wait.ForHTTP("/_sandbox/health").WithPort(port).WithForcedIPv4LocalHost()),
	}
	var final *testcontainers.GenericContainerRequest
	keepFinal := testcontainers.CustomizeRequestOption(func(request *testcontainers.GenericContainerRequest) error {
		final = request
		return nil
	})
	started, err := testcontainers.Run(ctx, img, append(slices.Concat(defaults, opts), keepFinal)...)
	if started == nil {
		return nil, fmt.Errorf("run paysandbox: %w", err)
	}
	c := &Container{Container: started}
	if err == nil && final.Started {
		err = c.connect(ctx, final.Env["PAYSANDBOX_ADMIN_TOKEN"])
	}
	if err != nil {
		return c, fmt.Errorf("run paysandbox: %w", c.explain(ctx, err))
	}
	return c, nil
}

func (c *Container) connect(ctx context.Context, adminToken string) error {
	host, err := c.Host(ctx)
	if err != nil {
		return err
	}
	if host == "localhost" {
		host = "127.0.0.1" // some clients resolve the name to ::1 alone
	}
	published, err := c.MappedPort(ctx, port)
	if err != nil {
		return err
	}
	c.Sandbox, err = sandbox.Connect(ctx, "http://"+net.JoinHostPort(host, published.Port()), control.WithAdminToken(adminToken))
	return err
}

// explain puts the last words of a server that has exited before the error.
func (c *Container) explain(ctx context.Context, cause error) error {
	if state, err := c.State(ctx); err != nil || state.Running {
		return cause
	}
	logs, err := c.Logs(ctx)
	if err != nil {
		return cause
	}
	defer logs.Close()
	printed, _ := io.ReadAll(logs)
	if len(printed) == 0 {
		return cause
	}
	return fmt.Errorf("%s (%w)", strings.TrimPrefix(strings.TrimSpace(string(printed)), "paysandbox: "), cause)
}
