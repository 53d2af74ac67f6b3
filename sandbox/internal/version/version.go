// Package version tells which build of paysandbox this is.
package version

import "runtime/debug"

const module = "github.com/paysandbox/paysandbox"

// release is set by the linker in a release build.
var release string

// String returns the release, or else the module version that Go recorded.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, used := range append(info.Deps, &info.Main) {
			if used.Path == module && used.Version != "" {
				return used.Version
			}
		}
	}
	return "(devel)"
}
