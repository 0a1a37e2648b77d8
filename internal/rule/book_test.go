package rule

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

const (
	minute = input.Duration(time.Minute)
	hour   = input.Duration(time.Hour)
)

var security = Topic{TopicLabel: TopicLabel{Key: "security", Mandatory: true}}

func withWindow(key input.ID, window input.Duration) Topic {
	return Topic{TopicLabel{Key: key}, &window}
}

func TestWhichChannelsARuleConcerns(t *testing.T) {
	type names = []channel.Name
	interrupting := names{channel.JPush, channel.SMS, channel.IM, channel.WeChat}
	outside := append(slices.Clone(interrupting), channel.Email)
	personal := append(names{channel.Inbox}, outside...)
	muting := func(m Mute) usage { return (&Preferences{Muted: []Mute{m}}).uses() }
	for name, c := range map[string]struct {
		contents
		promo, security names
	}{
		"no rules":            {},
		"a mute":              {contents{Used: muting(Mute{})}, outside, nil},
		"a mute of one":       {contents{Used: muting(Mute{Channel: channel.MQ})}, names{channel.MQ}, nil},
		"a suppression":       {contents{Used: usage{Suppressed: names{channel.SMS}}}, names{channel.SMS}, names{channel.SMS}},
		"own quiet hours":     {contents{Used: usage{QuietHours: true}}, interrupting, interrupting},
		"default quiet hours": {contents{Settings: Settings{QuietHours: &QuietHours{}}}, interrupting, interrupting},
		"a window":            {contents{Settings: Settings{RepeatWindow: hour}}, personal, personal},
		"a topic's window":    {contents{Topics: []Topic{withWindow("promo", hour)}}, personal, nil},
		"an overall cap":      {contents{Settings: Settings{Caps: []Cap{{Limit: 1, Per: hour}}}}, personal, nil},
		"a topic's cap":       {contents{Settings: Settings{Caps: []Cap{{channel.Webhook, "security", 1, hour}}}}, nil, names{channel.Webhook}},
	} {
		c.Topics = append(c.Topics, security)
		book := newBook(nil, 0, c.contents)
		for topic, want := range map[string]names{"promo": c.promo, "security": c.security} {
			got := slices.DeleteFunc(channel.Names(), func(n channel.Name) bool { return !book.Concerns(n, topic) })
			assert.ElementsMatch(t, want, got, "%s, for %s", name, topic)
		}
		assert.Equal(t, name == "a mute", book.MutesInbox("promo"), name)
		assert.False(t, book.MutesInbox("security"), name)
	}
}

func TestWhichCapsBind(t *testing.T) {
	book := newBook(nil, 0, contents{Topics: []Topic{security}, Settings: Settings{Caps: []Cap{
		{"", "", 10, hour},
		{channel.SMS, "", 3, hour},
		{channel.Email, "", 20, hour},
		{channel.SMS, "", 1, minute},
		{"", "promo", 2, hour},
		{channel.SMS, "security", 5, hour},
	}}})
	overall := []Cap{{channel.SMS, "", 3, hour}, {channel.SMS, "", 1, minute}}
	promo := Cap{channel.SMS, "promo", 2, hour}

	assert.Equal(t, overall, book.Caps(channel.SMS, "", false))
	assert.Equal(t, append(overall, promo), book.Caps(channel.SMS, "promo", false))
	assert.Equal(t, []Cap{{channel.Email, "", 10, hour}}, book.Caps(channel.Email, "order", false))
	assert.Empty(t, book.Caps(channel.SMS, "", true))
	assert.Equal(t, []Cap{promo}, book.Caps(channel.SMS, "promo", true))
	assert.Equal(t, []Cap{{channel.SMS, "security", 5, hour}}, book.Caps(channel.SMS, "security", false))
	assert.Empty(t, book.Caps(channel.MQ, "promo", false))
}

func TestATopicsWindowReplacesTheDeployments(t *testing.T) {
	topics := []Topic{withWindow("code", 0), withWindow("promo", hour), security}
	book := newBook(nil, 0, contents{Settings: Settings{RepeatWindow: minute}, Topics: topics})
	for topic, want := range map[string]time.Duration{"code": 0, "promo": time.Hour, "security": time.Minute, "": time.Minute} {
		assert.Equal(t, want, book.RepeatWindow(channel.Inbox, topic), topic)
		assert.Zero(t, book.RepeatWindow(channel.Webhook, topic), topic)
	}
	assert.True(t, newBook(nil, 0, contents{Settings: Settings{RepeatWindow: minute}, Topics: topics[:1]}).DropsRepeats())
	assert.True(t, newBook(nil, 0, contents{Topics: topics}).DropsRepeats())
	assert.False(t, newBook(nil, 0, contents{Topics: topics[:1]}).DropsRepeats())
}

func TestMaskedAddresses(t *testing.T) {
	for want, d := range map[string]Destination{
		"sms:+86138****8000":      {channel.SMS, "+8613800138000"},
		"sms:+493012****7890":     {channel.SMS, "+49301234567890"},
		"sms:+6****02":            {channel.SMS, "+6834002"},
		"email:z***@example.com":  {channel.Email, "zhang@example.com"},
		"im:138****8000":          {channel.IM, "13800138000"},
		"wechat:warehouse-keeper": {channel.WeChat, "warehouse-keeper"},
	} {
		assert.Equal(t, want, d.masked())
	}
}

func TestAnEmbeddedChangeShowsBeforeItsWriterHasReturned(t *testing.T) {
	db := testbed.Embedded(t).Open(t, nil)
	rules := New(db, nil, time.UTC)
	dropsRepeats := func() (drops bool) {
		require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
			book, err := rules.Assume(tx)
			drops = err == nil && book.DropsRepeats()
			return err
		}))
		return drops
	}
	require.False(t, dropsRepeats())
	shown := false
	require.NoError(t, rules.change(t.Context(), func(tx *store.Tx, c *contents) error {
		c.Settings.RepeatWindow = hour
		tx.After(func(bool) { shown = dropsRepeats() })
		return nil
	}))
	assert.True(t, shown)
}
