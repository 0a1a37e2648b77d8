package template

import (
	"reflect"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// optionsFor returns the options of one channel alone.
func optionsFor(all *channel.Options, c channel.Name) (o channel.Options) {
	switch c {
	case channel.MQ:
		o.MQ = all.MQ
	case channel.JPush:
		o.JPush = all.JPush
	case channel.SMS:
		o.SMS = all.SMS
	case channel.IM:
		o.IM = all.IM
	case channel.WeChat:
		o.WeChat = all.WeChat
	case channel.Email:
		o.Email = all.Email
	case channel.Webhook:
		o.Webhook = all.Webhook
	case channel.Inbox:
	}
	return o
}

func isZero[T any](v *T) bool { return reflect.ValueOf(v).Elem().IsZero() }
