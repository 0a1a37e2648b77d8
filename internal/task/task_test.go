package task

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/input"
)

func TestStatusFollowsFromCounts(t *testing.T) {
	t.Parallel()
	const now = 1000
	for _, row := range []struct {
		task record
		want Status
	}{
		{record{counts: Counts{Pending: 2}, sendAt: now + 1}, StatusScheduled},
		{record{counts: Counts{Pending: 2}, sendAt: now}, StatusProcessing},
		{record{counts: Counts{Processing: 1, Succeeded: 1}}, StatusProcessing},
		{record{counts: Counts{Succeeded: 1, Skipped: 1}}, StatusSucceeded},
		{record{counts: Counts{Succeeded: 1, Failed: 1}}, StatusPartial},
		{record{counts: Counts{Succeeded: 1, Unknown: 1}}, StatusPartial},
		{record{counts: Counts{Skipped: 1, Unknown: 1}}, StatusFailed},
		{record{counts: Counts{Skipped: 1}}, StatusSkipped},
		{record{counts: Counts{Succeeded: 1, Canceled: 1}, canceledAt: now}, StatusCanceled},
	} {
		assert.Equal(t, row.want, row.task.status(now), "%+v", row.task.counts)
	}
}

// Stored fingerprints must match after an upgrade, or a retry would be refused
// as another request.
func TestFingerprintIsTheSameInEveryRelease(t *testing.T) {
	t.Parallel()
	var r Request
	require.NoError(t, input.Decode([]byte(`{"to":{"recipients":[2,"1"],"stations":["88"]},"title":"采购单","body":"b","format":"markdown",
		"url":"/x","data":{"b":1.0,"a":2},"topic":"t","source":"s","from":"f","level":"popup","priority":"bulk","business_key":"k",
		"send_at":"2027-01-05T09:00:00+08:00","expires_at":"2027-01-06T09:00:00+08:00","pinned_until":"2027-01-06T09:00:00Z"}`), &r))
	require.NoError(t, r.normalize(new(directory.Directory)))
	sum, err := new(Engine).fingerprint(&r)
	require.NoError(t, err)
	assert.Equal(t, "4a8c8df54b59feb873b790ec4755862a", hex.EncodeToString(sum))
}

func TestOrdinaryLinksPass(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"/orders/PO-7", "orders?at=9:00", "#/a:b", "HTTPS://example.com/订单?q=100%", "mailto:a@example.com", "tel:10086"} {
		assert.NoError(t, checkLink(link), link)
	}
}
