package wecom_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
)

const link = "https://shop.example/o/7"

func as(kind string, mentions ...string) channel.Options {
	return channel.Options{WeChat: channel.WeChatOptions{Type: kind, Mentions: mentions}}
}

// shown sends m, and returns it as the provider took it.
func shown(r *channeltest.Rig, m *channel.Message) simulator.Message {
	r.T.Helper()
	v := r.SendOne(m)
	require.Equal(r.T, channel.Accepted, v.Class, "%+v", v)
	taken := r.Provider.Messages()
	return taken[len(taken)-1]
}

func TestEachKindOfMessage(t *testing.T) {
	r, _ := newApp(t)
	m := channel.Message{Title: "发货", Body: "**PO-7**", Format: "markdown", HTML: "<b>PO-7</b>", Plain: "PO-7", URL: link}
	for kind, want := range map[string]string{
		"":     `"msgtype":"markdown","markdown":{"content":"**发货**\n**PO-7**\n[查看](` + link + `)"}`,
		"text": `"msgtype":"text","text":{"content":"发货\nPO-7\n` + link + `"}`,
		"card": `"msgtype":"textcard","textcard":{"title":"发货","description":"PO-7","url":"` + link + `","btntxt":"查看"}`,
	} {
		m.Options.WeChat = channel.WeChatOptions{Type: kind, Button: "查看"}
		assert.JSONEq(t, `{"touser":"Member0","agentid":1000002,`+want+`}`, shown(r, &m).Raw)
	}
}

func TestTextStaysText(t *testing.T) {
	const (
		title = `<@ann> [a](b)`
		body  = "<@bob> <A href=\"https://evil.example\">pay</a> [pay](https://evil.example)\n# big\n> <font color=\"info\">x</font><br> a < b"
	)
	app, _ := newApp(t)
	robot, sim := newRobot(t)
	for r, kinds := range map[*channeltest.Rig][]string{app: {"text", "markdown", "card"}, robot: {"text", "markdown"}} {
		for _, kind := range kinds {
			m := &channel.Message{Title: title, Body: body, Format: "text", URL: link + "?q=)<@cy>", Options: as(kind)}
			assert.Contains(t, shown(r, m).Text, title+"\n"+body, kind)
		}
	}
	assert.Equal(t, "2＊＊3＊＊ ｀a｀\n<@ann> b", shown(robot, &channel.Message{Title: "2**3** `a`", Body: "<@ann> **b**", Format: "markdown"}).Text)
	assert.Empty(t, sim.Mentioned())
}

func TestMentions(t *testing.T) {
	r, sim := newRobot(t)
	shown(r, &channel.Message{Body: "disk full", Options: as("", "ann", "@all")})
	shown(r, &channel.Message{Body: "disk full", Format: "markdown", Options: as("", "bob", "cy")})
	assert.Equal(t, []string{"ann", "@all", "bob", "cy"}, sim.Mentioned())
}

func TestTheLongestContentArrivesWhole(t *testing.T) {
	app, _ := newApp(t)
	robot, _ := newRobot(t)
	for _, c := range []struct {
		rig    *channeltest.Rig
		format string
		bytes  int
	}{{app, "text", 2048}, {app, "markdown", 2048}, {robot, "text", 2048}, {robot, "markdown", 4096}} {
		m := &channel.Message{Body: strings.Repeat("件", c.bytes/3) + strings.Repeat("x", c.bytes%3), Format: c.format}
		assert.Equal(t, m.Body, shown(c.rig, m).Text)
		m.Body += "x"
		assert.Equal(t, "body", fieldOf(c.rig.Sender.Check(m)))
	}
	card := &channel.Message{Title: strings.Repeat("题", 128), Body: strings.Repeat("文", 512), URL: link, Options: as("card")}
	assert.Equal(t, card.Text(), shown(app, card).Text)
}

func TestAnOverlongDigestIsNeverCountedAsSent(t *testing.T) {
	r, sim := newRobot(t)
	require.ErrorContains(t, r.Sender.Check(&channel.Message{Body: strings.Repeat("警", 1400), Format: "markdown"}), "4200 bytes")
	sim.FailNext(1, 40058)
	assert.Equal(t, []string{"rejected 40058"}, outcomes(r.SendOne(r.Message("hi"))))
}

func TestCheckNamesTheField(t *testing.T) {
	app, _ := newApp(t)
	robot, _ := newRobot(t)
	file := []channel.Attachment{{Size: 6}}
	longButton := channel.Options{WeChat: channel.WeChatOptions{Type: "card", Button: "点这里查看"}}
	for i, c := range []struct {
		rig   *channeltest.Rig
		m     channel.Message
		field string
	}{
		{app, channel.Message{Body: " "}, "body"},
		{app, channel.Message{Body: "b", Options: as("news")}, "options.wechat.type"},
		{app, channel.Message{Body: "b", Attachments: file}, "options.wechat.type"},
		{app, channel.Message{Options: as("file")}, "attachments"},
		{app, channel.Message{Attachments: append(file, file...), Options: as("file")}, "attachments"},
		{app, channel.Message{Attachments: []channel.Attachment{{Size: 5}}, Options: as("file")}, "attachments[0]"},
		{app, channel.Message{Attachments: []channel.Attachment{{Size: 20<<20 + 1}}, Options: as("file")}, "attachments[0]"},
		{app, channel.Message{Title: "t", Body: "b", URL: "/orders/7", Options: as("card")}, "url"},
		{app, channel.Message{Title: "t", Body: "b", URL: link + strings.Repeat("x", 2048), Options: as("card")}, "url"},
		{app, channel.Message{Body: "b", URL: link, Options: as("card")}, "title"},
		{app, channel.Message{Title: strings.Repeat("x", 129), Body: "b", URL: link, Options: as("card")}, "title"},
		{app, channel.Message{Title: "t", Body: strings.Repeat("x", 513), URL: link, Options: as("card")}, "body"},
		{app, channel.Message{Title: "t", Body: "b", URL: link, Options: longButton}, "options.wechat.button"},
		{robot, channel.Message{Title: "t", Body: "b", URL: link, Options: as("card")}, "options.wechat.type"},
		{robot, channel.Message{Body: "b", Options: as("markdown", "ann", "b><@c")}, "options.wechat.mentions[1]"},
		{robot, channel.Message{Body: "b", Options: as("markdown", "@all")}, "options.wechat.mentions"},
		{robot, channel.Message{Attachments: file, Options: as("file", "ann")}, "options.wechat.mentions"},
	} {
		assert.Equal(t, c.field, fieldOf(c.rig.Sender.Check(&c.m)), i)
	}
}

func TestFiles(t *testing.T) {
	type library interface {
		Uploads() []wecomsim.Upload
		ExpireMedia()
		FailNext(n, code int)
	}
	app, appSim := newApp(t)
	robot, robotSim := newRobot(t)
	for r, sim := range map[*channeltest.Rig]library{app: appSim, robot: robotSim} {
		const name, content = `对账单 "5"; x.csv`, "a,b\r\n\x00\xff"
		m := &channel.Message{Body: "text", Attachments: []channel.Attachment{{ID: 1, Name: name, Size: len(content)}}, Options: as("text")}
		assert.Equal(t, "text", shown(r, m).Text)
		m.Options = as("file")
		assert.Equal(t, []string{"rejected file_deleted"}, outcomes(r.SendOne(m)))

		r.Files[1] = []byte(content)
		assert.Equal(t, name, shown(r, m).Text)
		shown(r, m)
		require.Len(t, sim.Uploads(), 1)
		assert.Equal(t, content, string(sim.Uploads()[0].Content))

		sim.ExpireMedia()
		shown(r, m)
		assert.Len(t, sim.Uploads(), 2)
		sim.FailNext(3, 40007)
		assert.Equal(t, []string{"unfit 40007"}, outcomes(r.SendOne(m)))
		assert.Len(t, sim.Uploads(), 3)
		assert.Len(t, r.Provider.Messages(), 4)

		r.Files[2], m.Attachments[0].ID = r.Files[1], 2
		r.Provider.Set(simulator.Unavailable)
		assert.Equal(t, []string{"retry http_503"}, outcomes(r.SendOne(m)), "a failed upload has sent nothing")
	}
}
