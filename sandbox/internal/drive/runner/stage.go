package runner

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
)

// tidyTime bounds the call that leaves a remote sandbox without faults, also after Ctrl-C.
const tidyTime = 2 * time.Second

// stage is the sandbox of one scenario.
type stage struct {
	config Config
	client *control.Client
	// server is nil for a remote sandbox.
	server *server.Server
}

func openStage(config Config, seed int64, port string, restartClient func()) (*stage, error) {
	if config.Remote != nil {
		return &stage{config: config, client: config.Remote.Client}, nil
	}
	fresh := server.Config{Config: config.Sandbox, NoKeepAlive: true}
	fresh.Seed, fresh.RestartClient = &seed, restartClient
	fresh.WebhookURL = withPort(fresh.WebhookURL, port)
	started, err := server.Start(fresh)
	if err != nil {
		return nil, err
	}
	return &stage{config: config, client: control.NewClient(started.URL), server: started}, nil
}

// close ends a sandbox of our own, and leaves a remote one as it was. The trial may be nil.
func (s *stage) close(ctx context.Context, played *trial.Trial) {
	if s.server != nil {
		s.server.Close()
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
	defer cancel()
	if played != nil {
		_ = played.Thaw(ctx)
	}
	// Unlike ClearFaults, this also takes away the scenario's expect and ignore.
	_, _ = s.client.LoadScenario(ctx, []byte(scenario.HappyPath))
}

// environment returns what the program and the check are started with.
func (s *stage) environment(ctx context.Context, ours map[string]string) (environment, error) {
	remote := cmp.Or(s.config.Remote, &Remote{})
	in, err := s.client.Namespace(ctx, cmp.Or(remote.Namespace, namespace.Default))
	if err != nil {
		return environment{}, err
	}
	maps.Copy(in.Env, ours)
	if remote.AdminToken != "" {
		in.Env[adminTokenVariable] = remote.AdminToken
	}
	return newEnvironment(s.config.Environment, in.Env, s.config.Templates)
}
