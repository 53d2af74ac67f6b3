package sandbox_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
)

func TestTheBinaryLinksNoTestLibrary(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-deps", "..").Output()
	testkit.Check(t, err)
	linked := strings.Fields(string(out))
	if !slices.Contains(linked, "net/http") {
		t.Fatalf("go list printed %s", out)
	}
	for _, name := range linked {
		if name == "testing" || strings.Contains(name, "testcontainers") {
			t.Errorf("the binary links %s", name)
		}
	}
}

func TestNoInternalTypeIsPublic(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{".", "cli", "container", "control", "../fixtures"} {
		files, _ := filepath.Glob(folder + "/*.go")
		if len(files) == 0 {
			t.Errorf("%s holds no source", folder)
		}
		for _, file := range files {
			if leaks := leaks(t, file, nil); len(leaks) > 0 && !strings.HasSuffix(file, "_test.go") {
				t.Errorf("%s shows %q", file, leaks)
			}
		}
	}
	const bad = `package p; import "m/internal/x"; type T struct { A x.A; b x.B }; func F() x.C { return x.D }; func g(x.E)`
	if got := leaks(t, "bad.go", bad); !slices.Equal(got, []string{"x.A", "x.C"}) {
		t.Errorf("the check finds %q", got)
	}
}

// leaks lists the names of internal packages' types in a file's exported declarations.
func leaks(t *testing.T, name string, source any) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	testkit.Check(t, err)
	internal := map[string]bool{}
	for _, imported := range file.Imports {
		internal[path.Base(strings.Trim(imported.Path.Value, `"`))] = strings.Contains(imported.Path.Value, "/internal/")
	}
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			node.Body = nil
			return node.Recv == nil || ast.IsExported(strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"))
		case *ast.SelectorExpr:
			if internal[types.ExprString(node.X)] {
				found = append(found, types.ExprString(node))
			}
		}
		return true
	})
	return found
}

// The engine makes things happen, and the judge reads what happened. A judge that the engine could
// call would change what it judges.
func TestTheEngineDoesNotImportTheJudge(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-deps", "./internal/engine/...", "./internal/provider/...").Output()
	testkit.Check(t, err)
	if !strings.Contains(string(out), "/internal/engine/journal") {
		t.Fatalf("go list printed %s", out)
	}
	for name := range strings.FieldsSeq(string(out)) {
		if strings.Contains(name, "/internal/judge/") || strings.Contains(name, "/internal/drive/") {
			t.Errorf("the engine imports %s", name)
		}
	}
}
