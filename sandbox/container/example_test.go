package container_test

import (
	"context"
	"fmt"
	"log"

	"github.com/testcontainers/testcontainers-go"

	"github.com/paysandbox/paysandbox/sandbox/container"
)

func ExampleRun() {
	ctx := context.Background()
	sb, err := container.Run(ctx, "paysandbox", container.WithScenario("timeout-after-commit"), container.WithSeed(7))
	defer func() {
		if err := testcontainers.TerminateContainer(sb); err != nil {
			log.Print(err)
		}
	}()
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(sb.URL, sb.BobAPIKey)
}

func ExampleBuild() {
	image, err := container.Build(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("give this to Run:", image)
}
