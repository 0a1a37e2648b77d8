package template

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
)

func bind(t testing.TB, definition, data string) *Bound {
	t.Helper()
	var d Definition
	require.NoError(t, input.Decode([]byte(definition), &d))
	compiled, err := compile(&d)
	require.NoError(t, err)
	compiled.now = time.Now
	b, err := compiled.Bind(input.Object(data))
	require.NoError(t, err)
	return b
}

func rendered(t testing.TB, b *Bound, c channel.Name, who *Recipient) *Rendered {
	t.Helper()
	r, err := b.Render(c, who)
	require.NoError(t, err)
	return r
}

func assertFault(t *testing.T, err error, code, field string) {
	t.Helper()
	var f *fault.Error
	require.ErrorAs(t, err, &f)
	assert.Equal(t, []any{fault.Invalid, code, field}, []any{f.Kind, f.Code, f.Field})
}

func TestLocaleFallback(t *testing.T) {
	for locales, readers := range map[string]map[string]string{
		"en en-GB":      {"en-GB": "en-GB", "en-AU": "en", "en": "en", "en_gb": "en-GB", "en-GB-u-nu-latn": "en-GB", "fr": "", "": "", "und": "", "no tag": ""},
		"en en-US":      {"en": "en", "en-US": "en-US"},
		"en-GB":         {"en-US": "", "en": ""},
		"zh-CN zh-TW":   {"zh": "zh-CN", "zh-Hans": "zh-CN", "zh-Hans-CN": "zh-CN", "zh-Hant": "zh-TW", "zh-Hant-TW": "zh-TW", "zh-HK": ""},
		"zh-TW":         {"zh-CN": "", "zh": "", "zh-Hans-TW": ""},
		"zh-Hans-CN":    {"zh-CN": "zh-Hans-CN", "zh": "zh-Hans-CN", "zh-TW": ""},
		"zh zh-Hant":    {"zh-CN": "zh", "zh-Hans-CN": "zh", "zh-HK": "zh-Hant", "zh-TW": "zh-Hant"},
		"zh-Hans zh-HK": {"zh-SG": "zh-Hans", "zh": "zh-Hans", "zh-TW": ""},
	} {
		var variants []string
		for name := range strings.FieldsSeq(locales) {
			variants = append(variants, `"`+name+`":{"title":"`+name+`"}`)
		}
		b := bind(t, `{"title":"","locales":{`+strings.Join(variants, ",")+`}}`, "")
		for reader, want := range readers {
			assert.Equal(t, want, rendered(t, b, channel.Inbox, &Recipient{Locale: reader}).Title, "%q among %s", reader, locales)
		}
	}
}

func TestPrecedence(t *testing.T) {
	b := bind(t, `{"title":"base","body":"base","url":"/base","format":"markdown",
		"options":{"sms":{"provider":"base","params":{"a":"1","b":"2"}},"email":{"reply_to":"a@example.com"}},
		"channels":{"sms":{"title":"","body":"sms","templates":{"p":"direct"},"options":{"sms":{"templates":{"p":"nested"},"param_order":["b"]}}},
			"email":{"body":"email","format":"html"},"wechat":{"format":"text"}},
		"locales":{"en":{"body":"en","url":"/en","channels":{"sms":{"url":"/en-sms","params":{"b":"3"}}}},
			"en-GB":{"url":"/gb"},"fr":{"channels":{"email":{"body":"fr-email"}}}}}`, "")
	for _, c := range []struct {
		locale  string
		channel channel.Name
		want    string
	}{
		{"", channel.Inbox, "base base /base markdown"},
		{"", channel.SMS, " sms /base text"},
		{"", channel.Email, "base email /base html"},
		{"en", channel.Email, "base en /en markdown"},
		{"en", channel.WeChat, "base en /en text"},
		{"fr", channel.Email, "base fr-email /base html"},
		{"en-GB", channel.Inbox, "base en /gb markdown"},
		{"en-GB", channel.SMS, " en /en-sms markdown"},
	} {
		r := rendered(t, b, c.channel, &Recipient{Locale: c.locale})
		assert.Equal(t, c.want, strings.Join([]string{r.Title, r.Body, r.URL, string(r.Format)}, " "), "%s in %q", c.channel, c.locale)
	}
	assert.Equal(t, channel.Options{SMS: channel.SMSOptions{
		Choice: channel.Choice{Provider: "base", Templates: map[string]input.ID{"p": "direct"}, Params: `{"b":"3"}`}, ParamOrder: []string{"b"},
	}}, rendered(t, b, channel.SMS, &Recipient{Locale: "en-GB"}).Options)
	assert.Zero(t, rendered(t, b, channel.Inbox, &Recipient{}).Options)
}

func TestEveryChannelHasItsOptions(t *testing.T) {
	for _, c := range channel.Names()[1:] {
		b := bind(t, `{"options":{"`+string(c)+`":{"params":{"a":"{{ 1 }}"}}}}`, "")
		assert.JSONEq(t, `{"a":"1"}`, string(rendered(t, b, c, nil).Options.Choice(c).Params), c)
	}
}

func TestPersonal(t *testing.T) {
	for definition, want := range map[string]bool{
		`{"title":"recipient {{ order.recipient }}{{ 'recipient' }}"}`:           false,
		`{"title":"{{ at | date: '%F', 'UTC' }}"}`:                               false,
		`{"title":"a","channels":{"email":{"title":"{{ recipient.name }}"}}}`:    false,
		`{"title":"{{ recipient.name }}","channels":{"sms":{"title":"a"}}}`:      false,
		`{"title":"{{ at | date: '%F' }}"}`:                                      true,
		`{"title":"{% if false %}{% assign r = recipient %}{% endif %}"}`:        true,
		`{"title":"a","locales":{"en":{}}}`:                                      true,
		`{"options":{"sms":{"params":{"a":"{{ x | default: recipient.id }}"}}}}`: true,
	} {
		assert.Equal(t, want, bind(t, definition, "").template.Personal(channel.SMS), definition)
	}
}

func TestEqualMessagesAreShared(t *testing.T) {
	b := bind(t, `{"title":"{{ no }}","channels":{"sms":{"body":"{{ recipient.station.name }}"}},"locales":{"en":{"title":"en"}}}`, `{"no":7}`)
	east, west := &Station{Name: "城东店"}, &Station{Name: "城西店"}
	first := rendered(t, b, channel.SMS, &Recipient{ID: "1", Station: east})
	other := rendered(t, b, channel.SMS, &Recipient{ID: "2", Station: west})
	assert.Same(t, first, rendered(t, b, channel.SMS, &Recipient{ID: "3", Station: east}))
	assert.Equal(t, []string{"城东店", "城西店"}, []string{first.Body, other.Body})
	assert.Equal(t, first.Cost, other.Cost, "what was remembered is charged too")
	assert.Positive(t, first.Cost)
	assert.Same(t, rendered(t, b, channel.Inbox, &Recipient{Locale: "en-GB"}), rendered(t, b, channel.Inbox, &Recipient{Locale: "en"}))

	_, err := b.Render(channel.SMS, &Recipient{ID: "4", Station: &Station{ID: "88"}})
	assertFault(t, err, MissingVariable, "recipient.station.name")
	assert.Same(t, first, rendered(t, b, channel.SMS, &Recipient{Station: east}), "one recipient's failure is nobody else's")
}

func TestSample(t *testing.T) {
	const definition = `{"title":"{{ recipient.name }} {{ no }}","locales":{"en":{"channels":{"sms":{"body":"{{ en }}"}}}}}`
	b := bind(t, definition, `{"no":7,"recipient":{"name":"from data"}}`)
	sample, err := b.Sample(channel.Inbox)
	require.NoError(t, err)
	assert.Equal(t, "[name] 7", sample.Title)
	assert.Equal(t, "测试甲 7", rendered(t, b, channel.Inbox, &Recipient{Name: "测试甲"}).Title)
	_, err = b.Sample(channel.SMS)
	assertFault(t, err, MissingVariable, "data.en")
}

func TestRecipientAsJSON(t *testing.T) {
	b := bind(t, `{"title":"{{ recipient.attributes.n | plus: 1 }} {{ recipient.station | json }}"}`, "")
	who := &Recipient{Attributes: `{"n":1.50}`, Station: &Station{ID: "7", Attributes: `{"n":0.10}`}}
	assert.Equal(t, `2.50 {"attributes":{"n":0.10},"id":"7"}`, rendered(t, b, channel.Inbox, who).Title)
}

func TestFieldsShareOneLimit(t *testing.T) {
	const half = `"{% for i in (1..60000) %}{% endfor %}"`
	b := bind(t, `{"title":`+half+`,"channels":{"sms":{"body":`+half+`},"im":{"title":"a"}},"url":"/"}`, "")
	assert.Greater(t, rendered(t, b, channel.Inbox, nil).Cost, MaxCost/2)
	_, err := b.Render(channel.SMS, nil)
	assertFault(t, err, RenderFailed, "template")
	assert.Equal(t, "a", rendered(t, b, channel.IM, nil).Title)
}

const digestTemplate = `{"title":"{{ digest.count }} updates","format":"markdown",
	"body":"{% for e in digest.events %}{{ forloop.index }}. **{{ e.title }}** {{ e.body | truncate: 40 }} {{ e.data.amount | times: 2 }}\n{% endfor %}"}`

func largestDigest() string {
	event := `{"title":"采购单 PO-7","body":"` + strings.Repeat("请查看详情。", 55) + `","data":{"amount":12.50}}`
	return `{"digest":{"key":"k","count":1000,"events":[` + strings.Repeat(event+",", 999) + event + `]}}`
}

func TestLargestDigestFits(t *testing.T) {
	r := rendered(t, bind(t, digestTemplate, largestDigest()), channel.Inbox, nil)
	assert.Equal(t, inbox.Markdown, r.Format)
	assert.Equal(t, 1000, strings.Count(r.Body, " 25.00\n"))
}

func BenchmarkRender(b *testing.B) {
	const data = `{"no":"PO-7","amount":12.50}`
	for name, definition := range map[string]string{
		"common":   `{"title":"订单 {{ no }}","body":"金额 {{ amount }}","locales":{"en":{"title":"Order {{ no }}"}}}`,
		"personal": `{"title":"订单 {{ no }}","body":"{{ recipient.name }}，您的订单 {{ no }} 已关闭，金额 {{ amount }} 元。","url":"/orders/{{ no }}"}`,
		"html":     `{"title":"订单 {{ no }}","format":"html","body":"<p>{{ recipient.name }}（{{ recipient.attributes.tier | upcase }}），金额 {{ amount }} 元。</p>"}`,
		"params":   `{"channels":{"sms":{"params":{"name":"{{ recipient.name }}","no":"{{ no }}"}}}}`,
	} {
		b.Run(name, func(b *testing.B) {
			bound, who := bind(b, definition, data), Recipient{Phone: "+8613800000001", Locale: "zh-CN", Attributes: `{"tier":"gold","card":1234}`}
			for i := 0; b.Loop(); i++ {
				who.Name = strconv.Itoa(i)
				if _, err := bound.Render(channel.SMS, &who); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("digest", func(b *testing.B) {
		data := largestDigest()
		for b.Loop() {
			rendered(b, bind(b, digestTemplate, data), channel.Inbox, nil)
		}
	})
	b.Run("compile", func(b *testing.B) {
		definition := `{"body":"` + strings.Repeat("{{a.b|upcase}}", 18_000) + `"}`
		for b.Loop() {
			bind(b, definition, "")
		}
	})
}
