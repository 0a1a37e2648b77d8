package smtp_test

import (
	"encoding/base64"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/channel/smtp"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/smtpsim"
)

type rig struct {
	*channeltest.Rig
	sim *smtpsim.Simulator
}

func setupWith(t *testing.T, config smtpsim.Config, changes ...any) rig {
	t.Helper()
	t.Parallel()
	sim := smtpsim.StartWith(config)
	return rig{channeltest.NewRig(t, smtp.Type, sim, changes...), sim}
}

func setup(t *testing.T) rig {
	t.Helper()
	return setupWith(t, smtpsim.Config{})
}

// expect checks a verdict, and that its code is explained.
func (r rig) expect(v channel.Verdict, class channel.Class, code string) {
	r.T.Helper()
	require.Equal(r.T, fmt.Sprint(class, " ", code), fmt.Sprint(v.Class, " ", v.Code), v.Message)
	_, known := smtp.Type.Explain(code)
	require.Equal(r.T, code != "", known)
}

func (r rig) refused(err error, field string) {
	r.T.Helper()
	var f *fault.Error
	require.ErrorAs(r.T, err, &f)
	assert.Equal(r.T, field, f.Field)
}

func (r rig) addresses(n int) (addresses []string) {
	for i := range n {
		addresses = append(addresses, r.sim.Address(i))
	}
	return addresses
}

func (r rig) reached() (addresses []string) {
	for _, m := range r.sim.Messages() {
		addresses = append(addresses, m.Address)
	}
	return addresses
}

func TestConformance(t *testing.T) {
	t.Parallel()
	channeltest.Conform(t, smtp.Type, func(*testing.T) simulator.Provider { return smtpsim.Start() })
}

func TestWaysOfConnecting(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		server  smtpsim.Config
		changes []any
		class   channel.Class
		code    string
		logins  int
	}{
		"starttls":              {changes: []any{"tls", "starttls"}, class: channel.Accepted, logins: 1},
		"true":                  {changes: []any{"tls", true}, class: channel.Accepted, logins: 1},
		"implicit":              {server: smtpsim.Config{TLS: "implicit"}, class: channel.Accepted, logins: 1},
		"none":                  {server: smtpsim.Config{TLS: "none"}, class: channel.Accepted, logins: 1},
		"false":                 {server: smtpsim.Config{TLS: "none"}, changes: []any{"tls", false}, class: channel.Accepted, logins: 1},
		"LOGIN":                 {server: smtpsim.Config{Mechanism: "LOGIN"}, class: channel.Accepted, logins: 1},
		"no account":            {server: smtpsim.Config{Open: true}, changes: []any{"username", "", "password", ""}, class: channel.Accepted},
		"an account not needed": {server: smtpsim.Config{Open: true}, class: channel.Accepted},
		"no TLS offered":        {server: smtpsim.Config{TLS: "none"}, changes: []any{"tls", nil}, class: channel.Blocked, code: "no_starttls"},
		"TLS wanted":            {changes: []any{"tls", false}, class: channel.Blocked, code: "smtp_530"},
		"unknown certificate":   {changes: []any{"ca", ""}, class: channel.Retry, code: "unreachable"},
		"unknown, implicit":     {server: smtpsim.Config{TLS: "implicit"}, changes: []any{"ca", ""}, class: channel.Retry, code: "unreachable"},
		"no mechanism":          {server: smtpsim.Config{Mechanism: "XOAUTH2"}, class: channel.Blocked, code: "no_login_method"},
		"wrong password":        {changes: []any{"password", "hush-wrong"}, class: channel.Blocked, code: "smtp_535", logins: 1},
		"another's address":     {changes: []any{"from", "boss@parts.example"}, class: channel.Blocked, code: "smtp_553_sender", logins: 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := setupWith(t, c.server, c.changes...)
			r.expect(r.SendOne(r.Message("hello")), c.class, c.code)
			assert.Equal(t, c.logins, r.sim.Logins())
			prober, ok := r.Sender.(channel.Prober)
			require.True(t, ok)
			assert.Equal(t, c.class == channel.Accepted, prober.Probe(t.Context()) == nil)
		})
	}
}

func TestWrongSettingsAreNamed(t *testing.T) {
	r := setup(t)
	for name, values := range map[string][]any{
		"host": {"", "smtp://mail.example", "mail.example:25"}, "port": {-1, 65536, "smtp"}, "tls": {"ssl", 1}, "ca": {"not PEM"},
		"from": {"", "notify", "a@parts.example, b@parts.example", "a@parts.example\r\nBcc: b@parts.example"}, "username": {""}, "password": {""},
	} {
		for _, value := range values {
			settings := r.sim.Settings()
			settings[name] = value
			_, err := channeltest.Open(smtp.Type, settings, nil)
			r.refused(err, "settings."+name)
		}
	}
}

func TestAQuotedLoginIsHidden(t *testing.T) {
	r := setup(t)
	r.sim.Set(simulator.Revoked)
	v := r.SendOne(r.Message("hello"))
	assert.Contains(t, v.Message, "Authentication failed")
	assert.NotContains(t, v.Message, base64.StdEncoding.EncodeToString([]byte("\x00"+smtpsim.Username+"\x00"+smtpsim.Password)))
}

func TestAReplysMeaningDependsOnItsStage(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		at     smtpsim.Stage
		number int
		text   string
		class  channel.Class
		code   string
	}{
		{smtpsim.Hello, 421, "too many connections", channel.Retry, "smtp_421"},
		{smtpsim.Hello, 451, "try later", channel.Retry, "smtp_451"},
		{smtpsim.Hello, 554, "go away", channel.Blocked, "smtp_554_login"},
		{smtpsim.Hello, smtpsim.HangUp, "", channel.Retry, "unreachable"},
		{smtpsim.Sender, 451, "4.7.1 slow down", channel.Throttled, "smtp_451"},
		{smtpsim.Sender, 550, "not yours", channel.Blocked, "smtp_550_sender"},
		{smtpsim.Sender, smtpsim.HangUp, "", channel.Retry, "unreachable"},
		{smtpsim.Recipient, 450, "4.2.0 greylisted", channel.Later, "smtp_450"},
		{smtpsim.Recipient, 471, "unheard of", channel.Later, "smtp_4xx"},
		{smtpsim.Recipient, 550, "no such user", channel.Rejected, "smtp_550"},
		{smtpsim.Recipient, 550, "5.7.1 relaying denied", channel.Unfit, "smtp_550_policy"},
		{smtpsim.Recipient, 552, "5.2.2 mailbox full", channel.Unfit, "smtp_552"},
		{smtpsim.Recipient, 571, "unheard of", channel.Unfit, "smtp_5xx_policy"},
		{smtpsim.Recipient, smtpsim.HangUp, "", channel.Retry, "unreachable"},
		{smtpsim.Content, 451, "4.3.0 queue file write error", channel.Later, "smtp_451"},
		{smtpsim.Content, 550, "spam", channel.Unfit, "smtp_550_content"},
		{smtpsim.Content, 550, "5.4.5 daily limit", channel.Blocked, "smtp_550_quota"},
		{smtpsim.Content, 354, "makes no sense", channel.Doubtful, "bad_reply"},
	} {
		t.Run(fmt.Sprint(c.at, c.number, " ", c.text), func(t *testing.T) {
			r := setup(t)
			r.sim.FailNext(2, c.at, c.number, c.text) // a refused EHLO is followed by a HELO
			r.expect(r.SendOne(r.Message("refused")), c.class, c.code)
			assert.Empty(t, r.sim.Messages())
			r.sim.FailNext(0, c.at, 0, "")
			r.expect(r.SendOne(r.Message("taken")), channel.Accepted, "")
			assert.Len(t, r.sim.Messages(), 1)
		})
	}
}

func TestAMailCutOffHalfwayIsNotInDoubt(t *testing.T) {
	r := setupWith(t, smtpsim.Config{TLS: "none"})
	r.sim.FailNext(1, smtpsim.Content, smtpsim.HangUp, "")
	m := r.Message("more than the sockets hold")
	r.attach(m, "large.bin", "", make([]byte, 10<<20))
	r.expect(r.SendOne(m), channel.Retry, "unreachable")
	assert.Empty(t, r.sim.Messages())
}

func TestAConnectionOutlastsARefusal(t *testing.T) {
	r := setup(t)
	verdicts := r.Send(r.Deliveries(r.Message("hello"), r.sim.Address(0), r.sim.Stranger(), r.sim.Address(1))...)
	r.expect(verdicts[1], channel.Rejected, "smtp_550")
	assert.Equal(t, r.addresses(2), r.reached())
	assert.Equal(t, 1, r.sim.Logins())
}

func TestAServerThatHangsUpAfterTwoMails(t *testing.T) {
	r := setup(t)
	r.sim.HangUpAfter(2)
	for _, v := range r.Send(r.Deliveries(r.Message("hello"), r.addresses(6)...)...) {
		r.expect(v, channel.Accepted, "")
	}
	assert.Equal(t, r.addresses(6), r.reached())
	assert.Equal(t, 3, r.sim.Logins())
}

func TestAServerThatLimitsTheMailsOnAConnection(t *testing.T) {
	r := setup(t)
	r.expect(r.SendOne(r.Message("first")), channel.Accepted, "")
	r.sim.FailNext(1, smtpsim.Sender, 421, "4.7.0 too many messages in this session")
	r.expect(r.SendOne(r.Message("second")), channel.Accepted, "")
	assert.Len(t, r.sim.Messages(), 2)
}

func TestParallelSendsKeepToTheirOwnConnections(t *testing.T) {
	r := setup(t)
	const workers, each = 4, 25
	batch := r.Deliveries(r.Message("hello"), r.addresses(workers*each)...)
	var sending sync.WaitGroup
	for w := range workers {
		sending.Go(func() { r.Send(batch[w*each:][:each]...) })
	}
	sending.Wait()
	assert.ElementsMatch(t, r.addresses(workers*each), r.reached())
	assert.LessOrEqual(t, r.sim.Logins(), workers)
	for _, m := range r.sim.Messages() {
		mail, err := smtpsim.Parse(m.Raw)
		require.NoError(t, err)
		assert.Equal(t, []string{"<" + m.Address + ">"}, mail.Header["To"])
	}
}
