package smtpsim

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

type session struct {
	*Simulator
	conn       *smtp.Conn
	loggedIn   bool
	recipients []string
	taken      int64
}

func reply(code int, text string) *smtp.SMTPError {
	return &smtp.SMTPError{Code: code, EnhancedCode: smtp.NoEnhancedCode, Message: text}
}

func (s *Simulator) newSession(conn *smtp.Conn) (smtp.Session, error) {
	c := &session{Simulator: s, conn: conn}
	return c, c.fail(Hello)
}

// fail plays Unavailable, and what FailNext has set for a stage.
func (c *session) fail(at Stage) error {
	if c.Fault() == simulator.Unavailable {
		return reply(421, "4.3.2 Service not available")
	}
	failure, due := c.nextFailure(at)
	if !due {
		return nil
	}
	if failure.Code == HangUp {
		c.hangUp()
	}
	return &failure
}

func (c *session) hangUp() { _ = c.conn.Conn().Close() }

func (c *session) AuthMechanisms() []string {
	if c.config.Open {
		return nil
	}
	return []string{cmp.Or(c.config.Mechanism, sasl.Plain)}
}

func (c *session) Auth(mechanism string) (sasl.Server, error) {
	switch {
	case mechanism != cmp.Or(c.config.Mechanism, sasl.Plain):
		return nil, smtp.ErrAuthUnknownMechanism
	case mechanism == sasl.Login:
		return &loginDialogue{session: c}, nil
	default:
		return sasl.NewPlainServer(func(_, username, password string) error { return c.login(username, password) }), nil
	}
}

func (c *session) login(username, password string) error {
	c.logins.Add(1)
	if c.loggedIn = username == Username && password == Password && c.Fault() != simulator.Revoked; c.loggedIn {
		return nil
	}
	sent := base64.StdEncoding.EncodeToString([]byte("\x00" + username + "\x00" + password))
	return reply(535, fmt.Sprintf("5.7.8 Authentication failed for %s with %s (%s)", username, password, sent))
}

// loginDialogue is the LOGIN mechanism, which asks for one thing at a time.
type loginDialogue struct {
	session *session
	answers []string
}

func (l *loginDialogue) Next(response []byte) (challenge []byte, done bool, err error) {
	if response != nil {
		l.answers = append(l.answers, string(response))
	}
	if questions := []string{"Username:", "Password:"}; len(l.answers) < len(questions) {
		return []byte(questions[len(l.answers)]), false, nil
	}
	return nil, true, l.session.login(l.answers[0], l.answers[1])
}

func (c *session) Mail(from string, _ *smtp.MailOptions) error {
	switch fault := c.Fault(); {
	case fault == simulator.Revoked, !c.config.Open && !c.loggedIn:
		return reply(530, "5.7.0 Authentication required")
	case !c.config.Open && from != Username:
		return reply(553, "5.7.1 Sender address rejected: not owned by user")
	case fault == simulator.Throttle:
		return reply(450, "4.7.1 Too much mail, try again later")
	case fault == simulator.NoBalance:
		return reply(550, "5.4.5 Daily sending quota exceeded")
	default:
		return c.fail(Sender)
	}
}

func (c *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	c.calls.Add(1)
	if to == c.Stranger() {
		return reply(550, "5.1.1 <"+to+">: User unknown")
	}
	if err := c.fail(Recipient); err != nil {
		return err
	}
	c.recipients = append(c.recipients, to)
	return nil
}

func (c *session) Data(r io.Reader) error {
	if err := c.fail(Content); err != nil {
		return err
	}
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	mail, err := Parse(string(raw))
	if err != nil {
		return reply(554, "5.6.0 "+err.Error())
	}
	for _, to := range c.recipients {
		c.Take(simulator.Message{Address: to, Text: strings.TrimSpace(mail.Subject + "\n" + mail.Text), ID: mail.Header.Get("Message-ID"), Raw: string(raw)})
	}
	c.taken++

	c.Hold(context.Background())
	switch c.Fault() {
	case simulator.Garbage:
		_, _ = io.WriteString(c.conn.Conn(), "<html>\xff\xfe please sign in\r\n") // the client may have left
		c.hangUp()
	case simulator.EmptyAnswer:
		c.hangUp()
	default:
	}
	return reply(250, "2.0.0 Ok: queued as "+c.Serial())
}

// Reset is called after the reply to each mail.
func (c *session) Reset() {
	c.recipients = nil
	if most := c.mailsEach.Load(); most > 0 && c.taken >= most {
		c.hangUp()
	}
}

func (c *session) Logout() error { return nil }
