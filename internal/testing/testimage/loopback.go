package testimage

import (
	"net/netip"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
)

// OnLoopback publishes a port, such as "8402/tcp", on loopback alone, not on all the host's addresses.
func OnLoopback(port string) testcontainers.ContainerCustomizer {
	return testcontainers.WithHostConfigModifier(func(config *container.HostConfig) {
		config.PortBindings = network.PortMap{network.MustParsePort(port): {{HostIP: netip.MustParseAddr("127.0.0.1")}}}
	})
}
