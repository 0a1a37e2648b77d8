package app

import (
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/aliyunsms"
	"github.com/notifyhub/notifyhub/internal/channel/gateway"
	"github.com/notifyhub/notifyhub/internal/channel/jpush"
	"github.com/notifyhub/notifyhub/internal/channel/rabbitmq"
	"github.com/notifyhub/notifyhub/internal/channel/smtp"
	"github.com/notifyhub/notifyhub/internal/channel/tencentim"
	"github.com/notifyhub/notifyhub/internal/channel/tencentsms"
	"github.com/notifyhub/notifyhub/internal/channel/webhook"
	"github.com/notifyhub/notifyhub/internal/channel/wechatofficial"
	"github.com/notifyhub/notifyhub/internal/channel/wecom"
)

// providerTypes is every kind of provider that can be configured.
var providerTypes = []channel.Type{
	rabbitmq.Type, jpush.Type, aliyunsms.Type, tencentsms.Type, tencentim.Type,
	wecom.AppType, wecom.RobotType, wechatofficial.Type, smtp.Type, webhook.Type, gateway.Type,
}
