// Package scenarios embeds the built-in scenario files. Each is short and commented, so copy one to
// start your own.
package scenarios

import (
	"embed"
	"io/fs"
)

//go:embed *.yaml
var files embed.FS

// FS returns the files. A scenario's file is its name and ".yaml".
func FS() fs.FS { return files }
