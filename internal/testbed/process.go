// Package testbed runs what tests and benchmarks need around the product:
// throwaway database, Redis and RabbitMQ servers, the real binary, and a client.
// Everything listens on a free loopback port and keeps its files in a temporary folder.
package testbed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const startLimit = 2 * time.Minute

// Process is a program that can be stopped and started again.
type Process struct {
	// Ready returns nil once the program serves.
	Ready func() error
	Path  string
	Args  []string
	Env   []string
	Dir   string

	command *exec.Cmd
	ended   chan struct{}
	result  error

	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs the program and waits until it is ready.
func (p *Process) Start() error {
	p.mu.Lock()
	p.output.Reset()
	p.mu.Unlock()
	p.command = exec.CommandContext(context.Background(), p.Path, p.Args...) //nolint:gosec // Our own servers.
	p.command.Env, p.command.Dir, p.command.SysProcAttr = p.Env, p.Dir, endWithParent()
	p.command.Stdout, p.command.Stderr = p, p
	if err := p.command.Start(); err != nil {
		return err
	}
	p.ended = make(chan struct{})
	go func() {
		p.result = p.command.Wait()
		close(p.ended)
	}()
	for deadline := time.Now().Add(startLimit); ; {
		err := p.Ready()
		if err == nil {
			return nil
		}
		select {
		case <-p.ended:
			return fmt.Errorf("%s ended (%w):\n%s", p.Path, p.result, p.Output())
		case <-time.After(20 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			p.Kill()
			return fmt.Errorf("%s is not ready (%w):\n%s", p.Path, err, p.Output())
		}
	}
}

// Write collects the program's output.
func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Output is what the program has printed since it last started.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// PID is the running program's process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Kill ends the program as kill -9 does.
func (p *Process) Kill() {
	if p.ended != nil {
		_ = p.command.Process.Kill() // it may have ended already
		<-p.ended
	}
}

// Terminate sends SIGTERM and returns how the program ended.
func (p *Process) Terminate() error {
	if err := p.command.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-p.ended
	return p.result
}

// Remove kills the program and deletes its folder.
func (p *Process) Remove() {
	p.Kill()
	_ = os.RemoveAll(p.Dir) // at worst it stays among the temporary files
}

// freePort returns a port that nothing listens on. It comes from below the range
// that the system gives to outgoing connections, one of which could otherwise
// take it while its server is down.
func freePort() (port string, err error) {
	for range 100 {
		port = strconv.Itoa(20_000 + rand.N(12_000))
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", err
}

// ErrMissing says that a server's program is not installed.
var ErrMissing = errors.New("is not installed (make deps installs it)")

// program finds the first of some programs on PATH, or where Debian keeps servers.
func program(names ...string) (string, error) {
	for _, name := range names {
		for _, candidate := range []string{name, "/usr/sbin/" + name} {
			if path, err := exec.LookPath(candidate); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%s %w", names[0], ErrMissing)
}
