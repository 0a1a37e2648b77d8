// Package sms holds what the adapters of the SMS vendors have in common.
package sms

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
)

// maxValues bounds the characters of a template's values together. The vendors'
// own limits are lower, but vary with the account.
const maxValues = 1000

var e164 = regexp.MustCompile(`^\+[1-9]\d{6,14}$`)

// Valid reports whether a number is in E.164, and is a mobile one if it is on the mainland.
func Valid(number string) bool {
	national, mainland := Mainland(number)
	return e164.MatchString(number) && (!mainland || len(national) == 11 && national[0] == '1')
}

// Mainland reports whether a number is in mainland China, and if so returns it without +86.
func Mainland(number string) (national string, mainland bool) {
	return strings.CutPrefix(number, "+86")
}

// Content returns the template that a message names for a provider and its values, or a fault.
func Content(m *channel.Message, provider string) (template string, params []channel.Param, err error) {
	if template, err = m.Template(channel.SMS, provider); err != nil {
		return "", nil, err
	}
	params, err = m.Params(channel.SMS)
	length := 0
	for _, p := range params {
		length += utf8.RuneCountInString(p.Value)
	}
	if length > maxValues {
		err = fault.Field("options.sms.params", "too_long", "has values of %d characters in all; the limit is %d", length, maxValues)
	}
	return template, params, err
}

// The causes that the vendors share.
var (
	BadSign = channel.Explain(channel.Blocked,
		"The sender's sign is unknown to the provider, not approved, or banned.", "Set sign_name to the text of an approved sign, without brackets. Waiting targets then go by themselves.",
		"短信签名不存在、未通过审核或已被禁用。", "请把 sign_name 设为已审核签名的文字（不含括号），等待中的消息随后会自动发出。")
	WrongDestination = channel.Explain(channel.Unfit,
		"The template or the account cannot send to this number's country or region.", "Allow the destination in the provider's console and replay, or send anew with a template for it.",
		"模板或账号不能向该号码所在的国家或地区发送。", "请在服务商控制台开通该地区后重发，或改用对应的模板重新发送。")
	BadValue = channel.Explain(channel.Unfit,
		"A value is too long for the template or holds a link, or the whole text is too long.", "Shorten the values, put links in the template itself, and send anew.",
		"变量过长、含有链接，或短信整体过长。", "请缩短变量，把链接写在模板里，然后重新发送。")
)
