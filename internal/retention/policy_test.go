package retention_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/retention"
)

func TestPeriodTakesDaysAndDurations(t *testing.T) {
	for text, want := range map[string]string{"90d": "90d", "0": "0d", "0d": "0d", "48h": "2d", "36h": "36h0m0s", "36500d": "36500d"} {
		var p retention.Period
		require.NoError(t, p.Set(text), text)
		assert.Equal(t, want, p.String())
	}
	for _, text := range []string{"", "d", "90", "-1d", "-1h", "1.5d", "1d12h", "1y", "36501d", "213504d"} {
		assert.Error(t, new(retention.Period).Set(text), text)
	}
}
