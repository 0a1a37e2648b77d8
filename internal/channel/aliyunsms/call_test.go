package aliyunsms

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/channel"
)

func TestOfficialVector(t *testing.T) {
	header, _ := request{
		host: "ecs.cn-shanghai.aliyuncs.com", action: "RunInstances", version: "2014-05-26", nonce: "3156853299f313e23d1673dc12e1703d",
		query: canonicalQuery(url.Values{"RegionId": {"cn-shanghai"}, "ImageId": {"win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd"}}),
		at:    time.Date(2023, 10, 26, 18, 22, 32, 0, channel.ChinaTime),
	}.sign("YourAccessKeyId", "YourAccessKeySecret")
	assert.Equal(t, "ACS3-HMAC-SHA256 Credential=YourAccessKeyId,"+
		"SignedHeaders=host;x-acs-action;x-acs-content-sha256;x-acs-date;x-acs-signature-nonce;x-acs-version,"+
		"Signature=06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0", header.Get("Authorization"))
}

func TestCanonicalQuery(t *testing.T) {
	assert.Equal(t, "A=%20%2A~%2B%26&B=%E7%9F%AD", canonicalQuery(url.Values{"B": {"短"}, "A": {" *~+&"}}))
}

func TestClassify(t *testing.T) {
	for _, row := range []struct {
		status          int
		code, requestID string
		want            channel.Class
	}{
		{200, "OK", "r", channel.Accepted},
		{500, "OK", "r", channel.Doubtful},
		{200, "", "r", channel.Doubtful},
		{200, "Success", "", channel.Doubtful},
		{200, "isp.NEW", "r", channel.Doubtful},
		{503, "ServiceUnavailable", "r", channel.Doubtful},
		{400, "SignatureNonceUsed", "r", channel.Doubtful},
		{200, "isv.NEW", "r", channel.Unfit},
		{503, "Throttling.Resource", "r", channel.Throttled},
		{404, "InvalidAccessKeyId.NotFound", "r", channel.Blocked},
	} {
		assert.Equal(t, row.want, classify(channel.Response{Status: row.status}, answer{Code: row.code, RequestID: row.requestID}).Class, "%+v", row)
	}
}
