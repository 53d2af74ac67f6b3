package testimage

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// goPackage is what `go list -json` says of a package.
type goPackage struct {
	ImportPath, Dir             string
	GoFiles, SFiles, EmbedFiles []string
	Module                      struct {
		Main       bool
		Dir, GoMod string
	}
}

// listPackages returns the packages that the binary is made from, the main package last.
func listPackages() ([]goPackage, error) {
	command := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,SFiles,EmbedFiles,Module", module)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	out, err := output(command)
	if err != nil {
		return nil, err
	}
	var packages []goPackage
	for decoder := json.NewDecoder(strings.NewReader(out)); decoder.More(); {
		var next goPackage
		if err := decoder.Decode(&next); err != nil {
			return nil, err
		}
		packages = append(packages, next)
	}
	return packages, nil
}

// standIn returns an image that stands in for golang's. It holds the local compiler and the source of
// the binary's dependencies, and has compiled them, so that a build compiles only this module.
func standIn(packages []goPackage) (string, error) {
	if runtime.GOOS != "linux" {
		return "golang:1.26-alpine", nil // the local toolchain cannot run in a container
	}
	files, err := standInFiles(packages)
	if err != nil {
		return "", err
	}
	var dependencies []string
	for _, p := range packages {
		if !p.Module.Main && !strings.HasPrefix(p.ImportPath, "vendor/") {
			dependencies = append(dependencies, p.ImportPath)
		}
	}
	compile, _ := json.Marshal(append([]string{"go", "build", "-trimpath"}, dependencies...))
	recipe := fmt.Sprintf(`FROM scratch
ADD root.tar /
ENV PATH=/usr/local/go/bin GOPATH=/go GOCACHE=/cache GOPROXY=off CGO_ENABLED=0
WORKDIR /tmp
WORKDIR /deps
RUN %s
`, compile)

	// Paths hold the modules' versions, so the names stand for the contents.
	sum := sha256.Sum256(fmt.Append(nil, runtime.Version(), recipe, slices.Sorted(maps.Keys(files))))
	name := fmt.Sprintf("paysandbox-test-builder:%x", sum[:6])
	if _, err := docker(nil, "image", "inspect", name); err == nil {
		return name, nil
	}

	folder, err := os.MkdirTemp("", "paysandbox-builder")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	if err := writeArchive(filepath.Join(folder, "root.tar"), files); err != nil {
		return "", err
	}
	_, err = docker(strings.NewReader(recipe), "build", "--quiet", "--force-rm", "--tag", name, "--file", "-", folder)
	return name, err
}

// standInFiles maps each path in the stand-in to the local file that goes there.
func standInFiles(packages []goPackage) (map[string]string, error) {
	out, err := output(exec.Command("go", "env", "GOROOT", "GOMODCACHE"))
	if err != nil {
		return nil, err
	}
	goRoot, moduleCache, _ := strings.Cut(out, "\n")
	root := packages[len(packages)-1].Dir
	files := map[string]string{"deps/go.mod": path.Join(root, "go.mod"), "deps/go.sum": path.Join(root, "go.sum")}
	inImage := strings.NewReplacer(goRoot, "usr/local/go", moduleCache, "go/pkg/mod")
	add := func(folder string, patterns ...string) {
		for _, pattern := range patterns {
			matches, _ := filepath.Glob(path.Join(folder, pattern))
			for _, local := range matches {
				files[inImage.Replace(local)] = local
			}
		}
	}

	add(goRoot, "VERSION", "go.env", "bin/go", "pkg/tool/*/asm", "pkg/tool/*/compile", "pkg/tool/*/link",
		"pkg/include/*.h", "src/runtime/cgo/*.h", "src/go.mod", "src/vendor/modules.txt")
	for _, p := range packages {
		if p.Module.Main {
			continue
		}
		add(p.Dir, slices.Concat(p.GoFiles, p.SFiles, p.EmbedFiles, []string{"*.h"})...)
		if p.Module.GoMod != "" {
			add(p.Module.Dir, "go.mod")
			downloads, goMod := path.Split(p.Module.GoMod)
			add(downloads, goMod, strings.TrimSuffix(goMod, "mod")+"ziphash")
		}
	}
	return files, nil
}

func writeArchive(name string, files map[string]string) error {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for name, local := range files {
		data, err := os.ReadFile(local)
		if err != nil {
			return err
		}
		if err := writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(data))}); err != nil {
			return err
		}
		if _, err := writer.Write(data); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return os.WriteFile(name, archive.Bytes(), 0o600)
}
