package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The secrets of every server that is started here.
//
//nolint:gosec // For throwaway servers on loopback.
const (
	AdminKey    = "test-admin-key-0123456789abcdef0123456789"
	Secret      = "test-master-secret-0123456789abcdef012345"
	Password    = "a password for tests"
	InboxSecret = "test-inbox-secret-0123456789abcdef0123456"
)

// Build installs the real binary into dir, as a user would, and returns its path.
func Build(dir string) (string, error) {
	command := exec.CommandContext(context.Background(), "go", "install", "github.com/notifyhub/notifyhub/cmd/notifyhub")
	command.Env = append(os.Environ(), "GOBIN="+dir)
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go install: %w\n%s", err, output)
	}
	return exec.LookPath(filepath.Join(dir, "notifyhub"))
}

// Node is the real binary, serving.
type Node struct {
	Process
	// URL is where it said that it serves; it changes with each start.
	URL string
}

var serving = regexp.MustCompile(`serving on (http://\S+)\n`)

// NewNode prepares binary to serve from dir, with the given NAME=value settings
// and none inherited.
func NewNode(binary, dir string, settings ...string) *Node {
	n := &Node{Process: Process{Path: binary, Dir: dir, Args: []string{"serve"}}}
	n.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "NOTIFYHUB_") })
	for _, setting := range append([]string{"LISTEN=127.0.0.1:0"}, settings...) {
		n.Env = append(n.Env, "NOTIFYHUB_"+setting)
	}
	n.Ready = func() error {
		found := serving.FindStringSubmatch(n.Output())
		if found == nil {
			return errors.New("it has printed no address")
		}
		n.URL = found[1]
		return nil
	}
	return n
}

// Settings returns the settings of a node with the secrets above: embedded if
// databaseURL is empty.
func Settings(databaseURL, redisURL string) []string {
	return []string{
		"ADMIN_KEY=" + AdminKey, "SECRET=" + Secret, "INBOX_SECRET=" + InboxSecret, "DATABASE_URL=" + databaseURL, "REDIS_URL=" + redisURL,
	}
}
