package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestQuietHoursIgnoreTheMachinesZone(t *testing.T) {
	shanghai, err := time.LoadLocation("Asia/Shanghai")
	require.NoError(t, err)
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		now := time.Now().In(shanghai)
		morning := now.Add(2 * time.Hour).Truncate(time.Minute)
		hours := testbed.Object{"from": now.Add(-2 * time.Hour).Format("15:04"), "to": morning.Format("15:04")}
		for _, zone := range []string{"UTC", "America/Chicago"} {
			node := newNode(t, store.Dir, append(testbed.Settings(store.DatabaseURL, store.RedisURL()), "DATA=.")...)
			node.Env = append(node.Env, "TZ="+zone)
			require.NoError(t, node.Start())
			admin := testbed.Admin(t, node.URL)
			testbed.Provide(admin, "push", jpushsim.Start())
			admin.OK("PUT /v1/recipients/1", testbed.Object{"role": "member", "timezone": "Asia/Shanghai"})
			admin.OK("PUT /v1/recipients/1/preferences", testbed.Object{"quiet_hours": hours})

			target := admin.Targets("notification=" + admin.Send("1", "t", "channels", []string{"jpush"}))[0]
			until, err := time.Parse(time.RFC3339, target.Text("next_attempt_at"))
			require.NoError(t, err, zone)
			assert.Equal(t, morning.UTC(), until, zone)
			node.Kill()
		}
	})
}
