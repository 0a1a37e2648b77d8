package task

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// report is later news of a target: a receipt, the answer to a query, or the result
// of a call whose lease had ended. An early receipt is stored as this JSON.
type report struct {
	target   store.ID
	provider string
	// late is the claim of a late result, whose attempt is in the history already.
	late store.ID

	Fate    channel.Fate `json:"fate"`
	Code    string       `json:"code,omitzero"`
	Message string       `json:"message,omitzero"`
	At      store.Time   `json:"at,omitzero"`
}

func newReport(p *provider.Provider, r channel.Report) report {
	v := channel.Verdict{Code: r.Code, Message: r.Message}
	p.Clean(&v)
	return report{target: r.ID, provider: p.Name, Fate: r.Fate, Code: v.Code, Message: v.Message, At: max(0, store.At(r.At))}
}

func lateReport(d *delivery, v *channel.Verdict) report {
	r := report{target: d.id, provider: d.provider, late: d.holder, Fate: channel.Taken}
	if v.Class != channel.Accepted {
		r.Fate, r.Code = channel.Undelivered, v.Code
	}
	return r
}

// outranks orders the news of one target, so that the order of arrival does not
// matter: a message that arrived did, whatever else is said of it.
func (r report) outranks(other report) bool {
	rank := []channel.Fate{0, channel.Taken, channel.Undelivered, channel.Delivered}
	return slices.Index(rank, r.Fate) > slices.Index(rank, other.Fate)
}

func (r report) result(now store.Time) (_ State, reason string, deliveredAt store.Time) {
	switch {
	case r.Fate == channel.Delivered:
		return Succeeded, "", cmp.Or(r.At, now)
	case r.Fate == channel.Taken:
		return Succeeded, "", 0
	case r.late != 0:
		return Failed, r.Code, 0
	}
	// Carriers' codes are without number, so they stay in the history.
	return Failed, reasonUndelivered, 0
}

// changes reports whether r says anything new about a finished target.
func (r report) changes(t *storedTarget) bool {
	switch {
	case t.deliveredAt != 0:
		return false
	case r.Fate == channel.Undelivered && r.late != 0:
		// It speaks only for its own call.
		return t.state == Unknown && t.doubt.DoubtAt == r.late.Time()
	case r.Fate == channel.Undelivered:
		return t.state == Succeeded || t.doubt.DoubtAt != 0
	case r.Fate == channel.Taken:
		return t.doubt.DoubtAt != 0
	}
	return true
}

// amend applies reports to their targets. Repeats change nothing.
func (e *Engine) amend(tx *store.Tx, reports []report) error {
	news := map[store.ID]report{}
	for _, r := range reports {
		if r.outranks(news[r.target]) {
			news[r.target] = r
		}
	}
	if len(news) == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(news))
	deliveries, err := loadDeliveries(&tx.Session, ids, tx.ForUpdate())
	if err != nil {
		return err
	}
	targets, err := loadTargets(&tx.Session, ids, tx.ForUpdate())
	if err != nil {
		return err
	}
	rows := map[store.ID]*delivery{}
	for _, d := range deliveries {
		rows[d.id] = d
	}
	l := e.newLedger(tx)
	for _, t := range targets {
		if r := news[t.id]; r.provider == t.provider {
			l.apply(r, t, rows[t.id])
		}
	}
	return l.flush()
}

// apply is given the target's delivery, if it has one.
func (l *ledger) apply(r report, t *storedTarget, d *delivery) {
	state, reason, deliveredAt := r.result(l.now)
	switch open := d != nil && d.lane != askingLane; {
	case open && r.late != 0 && state == Failed, !open && !r.changes(t):
		return
	case open: // the news has overtaken the call's own result
		if d.lane == leasedLane {
			d.Attempts++
		}
		d.identity = identity{}
		l.concludeAt(d, state, reason, deliveredAt)
	default:
		if l.revise(t, state, reason, deliveredAt); d != nil {
			l.delivered = append(l.delivered, d.id)
		}
	}
	if r.late == 0 {
		l.log(t.task, t.id, r.provider, cmp.Or(r.At, l.now), 0, fates[r.Fate], &channel.Verdict{Code: r.Code, Message: r.Message})
	}
}

// fates names the lines that reports add to a history.
var fates = map[channel.Fate]string{channel.Taken: "found", channel.Delivered: "delivered", channel.Undelivered: "undelivered"}

// reference is a provider's name for a message. Two recipients with one number can share it.
type reference struct{ provider, name string }

// A receipt that names its message by reference may come before the call's result.
// Each of the two writes its half of one row of notification_receipt and then reads
// the row, so whichever comes second finds both.

// bindReferences stores references with the ids of their targets, and returns the
// receipts that were waiting for them.
func bindReferences(tx *store.Tx, references map[reference]string) (early []report, err error) {
	rows := store.NewRows("notification_receipt", "provider", "reference", "targets", "created_at").OrSet("provider, reference", "targets")
	names := map[string][]string{}
	for r, targets := range references {
		rows.Add(r.provider, r.name, targets, tx.Now())
		names[r.provider] = append(names[r.provider], r.name)
	}
	err = tx.Insert(rows)
	for provider, names := range names {
		if err == nil {
			err = matchReceipts(tx, provider, names, &early)
		}
	}
	return early, err
}

// matchReceipts appends the stored receipts, among some references, whose targets are known.
func matchReceipts(tx *store.Tx, provider string, references []string, found *[]report) error {
	for references := range slices.Chunk(references, maxIn) {
		list, args := store.In([]any{provider}, references)
		err := tx.Query("SELECT targets, report FROM notification_receipt WHERE targets <> '' AND report <> '' AND provider = ? AND reference IN "+list,
			args, func(row store.Row) error {
				r := report{provider: provider}
				var targets string
				var text []byte
				if err := row.Scan(&targets, &text); err != nil {
					return err
				}
				err := json.Unmarshal(text, &r)
				for id := range strings.FieldsSeq(targets) {
					r.target, _ = store.ParseID(id)
					*found = append(*found, r)
				}
				return err
			})
		if err != nil {
			return err
		}
	}
	return nil
}

// Receive takes a provider's callback, and returns the reply once it is stored.
func (e *Engine) Receive(ctx context.Context, name string, callback channel.Callback) (channel.Reply, error) {
	set, err := e.providers.Fresh(ctx)
	if err != nil {
		return channel.Reply{}, err
	}
	var receiver channel.Receiver
	p := set.Get(name)
	if p != nil {
		receiver, _ = p.Sender.(channel.Receiver)
	}
	if receiver == nil {
		// A stranger learns nothing of which providers there are.
		return channel.Reply{}, fault.New(fault.Unauthenticated, "invalid_token", "this is not the URL of a provider's receipts, with its token")
	}
	received, reply, err := receiver.Receive(callback)
	for received := range slices.Chunk(received, maxSettle) {
		if err == nil {
			err = e.db.Write(ctx, func(tx *store.Tx) error { return e.receive(tx, p, received) })
		}
	}
	if err == nil {
		e.metrics.receipts.WithLabelValues(name).Add(float64(len(received)))
	}
	return reply, err
}

func (e *Engine) receive(tx *store.Tx, p *provider.Provider, received []channel.Report) error {
	var reports []report
	byReference := map[string]report{}
	for _, r := range received {
		if clean := newReport(p, r); r.ID != 0 {
			reports = append(reports, clean)
		} else if name := channel.Cut(r.Reference, provider.MaxReference); name != "" && clean.outranks(byReference[name]) {
			byReference[name] = clean
		}
	}
	rows := store.NewRows("notification_receipt", "provider", "reference", "report", "created_at").OrSet("provider, reference", "report")
	names := slices.Sorted(maps.Keys(byReference))
	for _, name := range names {
		text, err := json.Marshal(byReference[name])
		if err != nil {
			return err
		}
		rows.Add(p.Name, name, string(text), tx.Now())
	}
	if err := fault.First(tx.Insert(rows), matchReceipts(tx, p.Name, names, &reports)); err != nil {
		return err
	}
	return e.amend(tx, reports)
}

// ask starts asking the provider about some unknown targets, unless that is under way.
func (f *feeder) ask(ctx context.Context, p *provider.Provider) {
	if f.asking.CompareAndSwap(false, true) {
		f.group.Go(func() {
			defer f.asking.Store(false)
			if err := f.e.ask(ctx, p); err != nil {
				f.e.log.Error("unknown targets could not be looked up", "provider", p.Name, "error", err)
			}
		})
	}
}

func (e *Engine) ask(ctx context.Context, p *provider.Provider) error {
	const step = 16
	querier, _ := p.Sender.(channel.Querier)
	var unknown []*delivery
	// Asking twice is harmless, so the next time is set first and there is no lease.
	err := e.db.Write(ctx, func(tx *store.Tx) error {
		unknown = nil
		if err := fault.First(lockDue(tx, &unknown, p.Name, askingLane, step), attachTasks(&tx.Session, unknown)); err != nil {
			return err
		}
		l := e.newLedger(tx)
		for _, d := range unknown {
			if d.Asks++; d.Asks < len(askGaps) && querier != nil {
				d.due = l.now.Add(askGaps[d.Asks])
				l.write(l.requeued, d)
			} else {
				l.delivered = append(l.delivered, d.id)
			}
		}
		return l.flush()
	})
	for _, d := range unknown {
		if err != nil || querier == nil || ctx.Err() != nil {
			break
		}
		d.message = &channel.Message{Notification: d.taskID}
		asking, cancel := context.WithTimeout(ctx, time.Duration(p.Timeout))
		answer, found := querier.Query(asking, d.forAdapter(e.db.Now()))
		cancel()
		if answer.ID = d.id; found {
			err = e.db.Write(ctx, func(tx *store.Tx) error { return e.amend(tx, []report{newReport(p, answer)}) })
		}
	}
	return err
}
