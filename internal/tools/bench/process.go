package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// program is a server's command line, less the address to listen on.
type program []string

// process is a running server.
type process struct {
	*control.Client
	address string
	// startUp is the time from starting the process to its first answer.
	startUp time.Duration
	command *exec.Cmd
}

func (p program) start(ctx context.Context) *process {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().String()
	check(free.Close())

	command := exec.CommandContext(ctx, p[0], append(p[1:len(p):len(p)], address)...)
	command.Stderr = os.Stderr
	began := time.Now()
	check(command.Start())
	for {
		response, err := http.Get("http://" + address + "/_sandbox/health")
		if err == nil {
			check(response.Body.Close())
			return &process{control.NewClient("http://" + address), address, time.Since(began), command}
		}
		if time.Since(began) > 10*time.Second {
			check(err)
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func (p *process) stop() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

// peakMemory returns the most bytes that the process has had resident.
func (p *process) peakMemory() (bytes float64) {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid)))
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	must(fmt.Sscan(figure, &bytes))
	return bytes * 1024
}

func (p *process) payments(ctx context.Context) int {
	return must(p.Payments(ctx, control.PaymentQuery{Page: control.Page{Limit: 1}})).Total
}
