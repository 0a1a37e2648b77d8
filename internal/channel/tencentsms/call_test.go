package tencentsms

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// The vector's time falls on the next day in China.
func TestOfficialVector(t *testing.T) {
	body := strings.ReplaceAll(`{"Limit": 1, "Filters": [{"Values": ["%u672a%u547d%u540d"], "Name": "instance-name"}]}`, "%", `\`)
	scope, signature := sign("Gu5t9xGARNpq86cd98joQYCN3EXAMPLE", "cvm", "cvm.tencentcloudapi.com", time.Unix(1551113065, 0).In(channel.ChinaTime), []byte(body))
	assert.Equal(t, "2019-02-25/cvm/tc3_request", scope)
	assert.Equal(t, "72e494ea809ad7a8c8f7a4507b9bddcbaa8e581f516e8da2f66e2c5a96525168", signature)
}

func TestClassify(t *testing.T) {
	for code, want := range map[string]channel.Class{
		"InternalError.Timeout":                            channel.Doubtful,
		"InternalError.New":                                channel.Doubtful,
		"InternalError.RequestTimeException":               channel.Blocked,
		"RequestLimitExceeded.UinLimitExceeded":            channel.Throttled,
		"AuthFailure.New":                                  channel.Blocked,
		"LimitExceeded.AppDailyLimit":                      channel.Blocked,
		"LimitExceeded.AppGlobalDailyLimit":                channel.Retry,
		"LimitExceeded.PhoneNumberThirtySecondLimit":       channel.Later,
		"LimitExceeded.New":                                channel.Unfit,
		"UnauthorizedOperation.ServiceSuspendDueToArrears": channel.Blocked,
	} {
		assert.Equal(t, want, classify(code, "").Class, code)
	}
}

func TestWaitsFollowChinaTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // starts at 08:00 in China
		assert.Equal(t, 16*time.Hour, classify(codeDaily, "").After)
		assert.Equal(t, time.Minute, classify(codeMarketingTime, "").After)
		time.Sleep(15 * time.Hour)
		assert.Equal(t, time.Hour, classify(codeSameDaily, "").After)
		assert.Equal(t, 9*time.Hour, classify(codeMarketingTime, "").After)
	})
}
