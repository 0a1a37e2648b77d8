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

// inherit gives o each option that it lacks from a weaker level. An option is taken
// whole: the params of one approved template are of no use to another.
func inherit(o, weaker *channel.Options) {
	to, from := reflect.ValueOf(o).Elem(), reflect.ValueOf(weaker).Elem()
	for i := range to.NumField() {
		if !from.Field(i).IsZero() {
			inheritFields(to.Field(i), from.Field(i))
		}
	}
}

func inheritFields(to, from reflect.Value) {
	for i := range to.NumField() {
		if to.Type().Field(i).Anonymous {
			inheritFields(to.Field(i), from.Field(i))
		} else if to.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
}
