package cli

import (
	"runtime"

	"github.com/paysandbox/paysandbox/sandbox/internal/version"
)

type versionCommand struct{ jsonFlag }

func (c *versionCommand) Run(out *output) error {
	build := map[string]string{"version": version.String(), "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH}
	return c.print(out, build, func() { out.line("paysandbox %s (%s, %s)", build["version"], build["go"], build["platform"]) })
}
