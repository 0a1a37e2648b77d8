package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestALostPasswordIsResetWhileTheServerRuns(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		node, admin := startNode(t, store, "ADMIN_KEY=")
		operator := func(args ...string) (string, error) {
			command := exec.CommandContext(t.Context(), binary, append([]string{"operator"}, args...)...) //nolint:gosec // The test's own binary.
			command.Dir, command.Env = node.Dir, node.Env
			password, err := command.Output()
			return strings.TrimSpace(string(password)), err
		}
		session := func(name, password string) testbed.Actor {
			client, err := admin.SignIn(name, password)
			require.NoError(t, err)
			return testbed.Actor{Client: client, T: t}
		}
		testbed.Until(t, "all is printed", func() bool { return strings.Contains(node.Output(), "/stream") })
		first := session("admin", regexp.MustCompile(`only now:\s+(\w{5}-\S+)`).FindStringSubmatch(node.Output())[1])

		password, err := operator("reset-password", "admin")
		require.NoError(t, err)
		first.Refused(401, "signed_out", "GET /v1/operators", nil)
		assert.Len(t, session("admin", password).All("GET /v1/audit?action=operator.reset_password"), 1)

		password, err = operator("add", "night", "--role", "viewer")
		require.NoError(t, err)
		assert.Equal(t, "viewer", session("night", password).OK("GET /v1/session", nil).Text("role"))

		_, err = operator("reset-password", "nobody")
		require.Error(t, err)
		_, err = operator("add", "night", "--database-url=", "--data", "mistyped")
		require.Error(t, err)
		assert.NoDirExists(t, filepath.Join(node.Dir, "mistyped"))
	})
}
