package scenarios_test

import (
	"fmt"
	"io/fs"

	"github.com/paysandbox/paysandbox/scenarios"
)

func ExampleFS() {
	fmt.Println(fs.Glob(scenarios.FS(), "key-*"))
	// Output: [key-expired.yaml key-released-after-commit.yaml] <nil>
}
