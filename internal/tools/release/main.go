// Command release builds the release archives and their checksums. From the repository's root:
//
//	go run ./internal/tools/release v1.2.3
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const module = "github.com/paysandbox/paysandbox"

var semanticVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func main() {
	out := flag.String("out", "dist", "the `folder` for the archives")
	flag.Parse()
	if flag.NArg() != 1 || !semanticVersion.MatchString(flag.Arg(0)) {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/tools/release [-out FOLDER] VERSION, where VERSION is like v1.2.3")
		os.Exit(2)
	}
	if err := release(flag.Arg(0), *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			name, archive, err := build(version, system, architecture)
			if err != nil {
				return fmt.Errorf("%s/%s: %w", system, architecture, err)
			}
			if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
				return err
			}
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
			fmt.Println(filepath.Join(out, name))
		}
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums.Bytes(), 0o644)
}

// build returns one platform's archive, which holds the binary alone: all it needs is embedded.
func build(version, system, architecture string) (name string, archive []byte, err error) {
	folder, err := os.MkdirTemp("", "paysandbox-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(folder)

	compile := exec.Command("go", "build", "-trimpath", "-o", folder,
		"-ldflags", "-s -w -X "+module+"/sandbox/internal/version.release="+version, module)
	compile.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	compile.Stderr = os.Stderr
	if err := compile.Run(); err != nil {
		return "", nil, err
	}

	extension, pack := ".tar.gz", packTar
	if system == "windows" {
		extension, pack = ".zip", packZip
	}
	var packed bytes.Buffer
	err = pack(&packed, os.DirFS(folder))
	return strings.Join([]string{"paysandbox", version, system, architecture}, "_") + extension, packed.Bytes(), err
}

func packTar(out io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(out io.Writer, files fs.FS) error {
	archive := zip.NewWriter(out)
	return errors.Join(archive.AddFS(files), archive.Close())
}
