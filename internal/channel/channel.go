// Package channel is the contract between the delivery engine and the adapters in
// its sub-packages. An adapter speaks one provider's protocol and classifies each
// answer. It never retries and keeps nothing: the engine decides what follows.
package channel

import (
	"context"
	"math"
	"net/url"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Name is a way of reaching somebody.
type Name string

// The channels. Inbox is the one that needs no provider.
const (
	Inbox   Name = "inbox"
	MQ      Name = "mq"
	JPush   Name = "jpush"
	SMS     Name = "sms"
	IM      Name = "im"
	WeChat  Name = "wechat"
	Email   Name = "email"
	Webhook Name = "webhook"
)

// Names lists every channel.
func Names() []Name { return []Name{Inbox, MQ, JPush, SMS, IM, WeChat, Email, Webhook} }

// Interrupts reports whether a message on the channel demands attention at once,
// and so is not worth sending days late.
func (n Name) Interrupts() bool { return n == JPush || n == SMS || n == IM || n == WeChat }

// Sender is one configured provider. Its methods are called concurrently. One
// that holds connections is also an io.Closer.
type Sender interface {
	Traits() Traits
	// Check returns a fault that names the request's field if this provider could
	// never send the message: a missing template, say, or too many bytes. It does
	// no I/O. Send is only given messages that pass.
	Check(*Message) error
	// Send returns one verdict for each delivery, in order, by ctx's deadline.
	Send(ctx context.Context, batch []Delivery) []Verdict
}

// Traits is what the engine has to know of a provider. They never change.
type Traits struct {
	Channel    Name
	Addressing Addressing
	// Batch is the most deliveries in one Send; zero is one. They share their
	// Message unless Mixed is set. Two of them may have the same address.
	Batch int
	Mixed bool
	// Repeatable is how long after a first call the provider drops a repeat that
	// has the same Delivery.ID and Token. Zero means that it never does.
	Repeatable time.Duration
	// ByReference says that a Receiver's reports name a Verdict.Reference, not a Delivery.ID.
	ByReference bool
	// Limits are enforced before sending, for a provider that would discard the excess.
	Limits []Limit
}

// Forever is Traits.Repeatable for receivers that are given a stable message id.
const Forever = time.Duration(math.MaxInt64)

// Addressing says where Delivery.Address comes from. An address that the
// directory holds for the provider, its group or its channel always comes first.
type Addressing int

// The ways of addressing. Tasks store these numbers.
const (
	Unaddressed Addressing = iota // one message per recipient or station, or just one without an audience
	ByPhone                       // in E.164
	ByEmail
	ByAccount // a station's account is known by its id
	ByBinding // only by an address in the directory
	Broadcast // one message whatever the audience, as to a group chat
)

// Name is what the API calls it.
func (a Addressing) Name() string {
	return [...]string{"none", "phone", "email", "account", "binding", "broadcast"}[a]
}

// Limit allows Count messages in any span of Per, to each address.
type Limit struct {
	Count int
	Per   time.Duration
}

// Delivery is one message on its way to one address.
type Delivery struct {
	// ID stays the same across attempts, and across a replay that a repeat of it
	// would make harmless. No other delivery has it.
	ID      store.ID
	Address string
	// Recipient and Station say whom it is for, if it is for anybody.
	Recipient, Station string
	// Token is what TokenSource gave for it; it was stored before any call.
	Token string
	// Since is the time of the first call that may have been taken, or else now.
	// A request built from it, and not from the clock, is the same on each repeat.
	Since time.Time
	// Expires is when the message is no longer worth showing, or zero.
	Expires time.Time
	Message *Message
}

// TokenSource is a Sender whose provider drops repeats by tokens that it issues.
type TokenSource interface {
	// Tokens returns n new tokens, or the verdict on the deliveries that lack one.
	Tokens(ctx context.Context, n int) ([]string, *Verdict)
}

// Prober is a Sender that can try its provider without sending anything, so that
// probing an outage leaves no message in doubt.
type Prober interface {
	// Probe returns nil if the provider answers and knows our credentials.
	Probe(ctx context.Context) *Verdict
}

// Querier is a Sender that can ask what became of a delivery whose answer was lost.
type Querier interface {
	// Query reports false unless it finds that very delivery. Its Message holds only the notification's id.
	Query(ctx context.Context, d Delivery) (Report, bool)
}

// Explainer is a Sender whose error codes are among its settings.
type Explainer interface {
	Explain(code string) (Cause, bool)
}

// Recaller is a Sender that can take a message back.
type Recaller interface {
	// Recall withdraws all that went out under one Verdict.Reference.
	Recall(ctx context.Context, reference string) Verdict
}

// Receiver is a Sender whose provider posts receipts.
type Receiver interface {
	// Receive authenticates a callback and reads it. Its errors are faults. reply is
	// sent, with status 200, once the reports are stored.
	Receive(Callback) (reports []Report, reply Reply, err error)
}

// Callback is a request from a provider.
type Callback struct {
	Method string
	Query  url.Values
	Body   []byte
}

// Reply is the answer to a Callback.
type Reply struct{ ContentType, Body string }

// Report is later news of a delivery, from a receipt or a query.
type Report struct {
	// ID names the delivery if the provider echoes it. Otherwise Reference does,
	// and must then belong to that delivery alone.
	ID        store.ID
	Reference string
	Fate      Fate
	// Code and Message say why it was Undelivered.
	Code, Message string
	// At is when it was delivered, or zero if the provider does not say.
	At time.Time
}

// Fate is what a Report says.
type Fate int

// The fates. Early receipts store these numbers.
const (
	Taken Fate = iota + 1 // the provider has it, and knows no more yet
	Delivered
	Undelivered
)
