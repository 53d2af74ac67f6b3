package workflow_test

import (
	"encoding/xml"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"go.yaml.in/yaml/v4"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
)

// The steps that need GitHub are not run. The test builds what they would install.
func TestTheRunStepWritesWhatTheWorkflowUploads(t *testing.T) {
	shell, folder := need.Tool(t, "sh"), t.TempDir()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run  string
				With struct{ Path string }
			}
		}
	}
	data, err := os.ReadFile("payments.yml")
	testkit.Check(t, errors.Join(err, yaml.Unmarshal(data, &workflow)))
	testkit.Check(t, testkit.Build(folder, "../..", "../go/bob"))
	testkit.Check(t, os.Rename(filepath.Join(folder, "bob"), filepath.Join(folder, "checkout")))

	var report junit.Testsuites
	for _, step := range workflow.Jobs["paysandbox"].Steps {
		if strings.HasPrefix(step.Run, "paysandbox ") {
			command := exec.Command(shell, "-c", step.Run)
			command.Dir = folder
			command.Env = testkit.Environ("PATH="+folder+string(os.PathListSeparator)+os.Getenv("PATH"), "PAYMENTS_TIMEOUT_MS=500", "PAYMENTS_BACKOFF_MS=10")
			testkit.MustRun(t, command)
		}
		for name := range strings.FieldsSeq(step.With.Path) {
			uploaded, err := os.ReadFile(filepath.Join(folder, name))
			if err == nil && filepath.Ext(name) == ".xml" {
				err = xml.Unmarshal(uploaded, &report)
			}
			if err != nil {
				t.Error(err)
			}
		}
	}
	if report.Tests < 13 || report.Failures+report.Errors > 0 {
		t.Errorf("the report has %d tests, %d failures and %d errors", report.Tests, report.Failures, report.Errors)
	}
}
