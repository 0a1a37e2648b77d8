package rule

import (
	"strings"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// addressedChannels lists the channels on which a person has an address.
func addressedChannels() []channel.Name {
	return []channel.Name{channel.JPush, channel.SMS, channel.IM, channel.WeChat, channel.Email}
}

// Destination is where one channel reaches somebody.
type Destination struct {
	Channel channel.Name `json:"channel" doc:"jpush, sms, im, wechat or email"`
	Address input.ID     `json:"address" doc:"A phone is returned in E.164, an e-mail address in lower case"`
}

func addressOn(c channel.Name, address string) Destination { return Destination{c, input.ID(address)} }

// normalize checks an address and spells it as the suppression list does.
func (a *Destination) normalize(people *directory.Directory) error {
	err := fault.First(input.Required("channel", a.Channel), input.OneOf("channel", a.Channel, addressedChannels()...), input.Required("address", a.Address))
	if err != nil {
		return err
	}
	spelled, err := a.spelled(people)
	if err == nil {
		*a = spelled
	}
	return err
}

// spelled returns the one spelling of an address, or a fault if its channel can have no such address.
func (a Destination) spelled(people *directory.Directory) (_ Destination, err error) {
	switch a.Channel {
	case channel.SMS:
		a.Address, err = people.Phone("address", a.Address)
	case channel.Email:
		a.Address, err = directory.Email("address", input.ID(strings.ToLower(string(a.Address))))
	default:
		err = input.Key("address", a.Address)
	}
	return a, err
}

// masked names a normalised address in the audit log, which outlives the entry.
func (a Destination) masked() string {
	text := string(a.Address)
	if a.Channel == channel.SMS {
		// Redact has to guess what is a phone, and misses the longest.
		const hidden = "****"
		end := min(max(len(text)-4, 2+len(hidden)), len(text))
		text = text[:end-len(hidden)] + hidden + text[end:]
	} else {
		text = channel.Redact(text)
	}
	return channel.Cut(string(a.Channel)+":"+text, input.MaxKey)
}
