package wechatofficial

import (
	"strings"
	"unicode"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const paramsField = "options.wechat.params"

// maxChars is the limit on a value, by its key without the number: thing for thing3.
// WeChat refuses the excess, except in the keywords of older templates, which it cuts.
var maxChars = map[string]int{"thing": 20, "const": 20, "keyword": 20, "character_string": 32, "phone_number": 17, "car_number": 8, "phrase": 5}

type payload struct {
	OpenID      string           `json:"touser"`
	ID          string           `json:"client_msg_id"`
	Template    string           `json:"template_id"`
	URL         string           `json:"url,omitzero"`
	MiniProgram miniProgram      `json:"miniprogram,omitzero"`
	Data        map[string]value `json:"data"`
}

type miniProgram struct {
	AppID string `json:"appid"`
	Path  string `json:"pagepath,omitzero"`
}

type value struct {
	Value string `json:"value"`
}

// compose returns the part of a payload that is the same for everybody, or a fault.
func compose(m *channel.Message, provider string) (p payload, err error) {
	p = payload{URL: m.Link(), MiniProgram: miniProgram(m.Options.WeChat.MiniProgram), Data: map[string]value{}}
	if p.Template, err = m.Template(channel.WeChat, provider); err != nil {
		return p, err
	}
	params, err := m.Params(channel.WeChat)
	if err != nil {
		return p, err
	}
	if len(params) == 0 {
		return p, fault.Field(paramsField, "required", "must hold the template's values, by keys such as thing1")
	}
	for _, param := range params {
		if err := checkParam(param); err != nil {
			return p, err
		}
		p.Data[param.Name] = value{param.Value}
	}
	if p.MiniProgram.Path != "" {
		err = input.Required("options.wechat.mini_program.app_id", p.MiniProgram.AppID)
	}
	return p, err
}

func checkParam(p channel.Param) error {
	field := paramsField + "." + input.Excerpt(p.Name)
	if strings.TrimSpace(p.Value) == "" || strings.ContainsFunc(p.Value, unicode.IsControl) {
		return fault.Field(field, "invalid_value", "must be one line of text, and not empty")
	}
	if most, limited := maxChars[strings.TrimRightFunc(p.Name, unicode.IsDigit)]; limited {
		return input.Chars(field, p.Value, most)
	}
	return nil
}
