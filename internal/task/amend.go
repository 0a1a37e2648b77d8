package task

import (
	"cmp"
	"maps"
	"slices"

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
	targets, err := loadTargets(&tx.Session, slices.Sorted(maps.Keys(news)), tx.ForUpdate())
	if err == nil {
		err = e.spareRetries(tx, targets, news)
	}
	if err != nil {
		return err
	}
	l := e.newLedger(tx)
	early := store.NewRows("notification_early", "target_id", "provider", "report").OrSet("target_id", "provider", "report")
	var arrived []*storedTarget
	for _, t := range targets {
		switch r := news[t.id]; {
		case r.provider != t.provider:
		case t.state == Pending && r.late == 0:
			early.Add(t.id, r.provider, l.encode(&r))
		case t.state != Pending && r.changes(t):
			if l.apply(r, t); t.supersededBy != 0 && r.Fate != channel.Undelivered {
				arrived = append(arrived, t)
			}
		}
	}
	err = fault.First(tx.Insert(early), l.flush())
	for _, t := range arrived {
		if err == nil {
			t.state = Succeeded
			err = e.dropReplayOf(tx, t)
		}
	}
	return err
}

// spareRetries concludes the targets that wait for another attempt although the news
// shows that the provider has them.
func (e *Engine) spareRetries(tx *store.Tx, targets []*storedTarget, news map[store.ID]report) error {
	var keys []targetKey
	for _, t := range targets {
		if r := news[t.id]; t.state == Pending && t.provider == r.provider && (r.late == 0 || r.Fate == channel.Taken) {
			keys = append(keys, targetKey{t.taskID, t.id})
		}
	}
	deliveries, err := lockDeliveries(tx, keys)
	if err != nil || len(deliveries) == 0 {
		return err
	}
	l := e.newLedger(tx)
	for _, t := range targets {
		if d := deliveries[t.id]; d != nil && d.lane < leasedLane {
			d.task, t.state, t.finishedAt = t.task, Succeeded, l.now
			l.conclude(d, Succeeded, "")
		}
	}
	return l.flush()
}

func (l *ledger) apply(r report, t *storedTarget) {
	switch cause := explain(l.providers, r.provider, r.Code); {
	case r.Fate == channel.Delivered:
		l.revise(t, Succeeded, "", cmp.Or(r.At, l.now))
	case r.Fate == channel.Taken:
		l.revise(t, Succeeded, "", 0)
	case r.late != 0 || (cause != nil && cause.OptOut):
		l.revise(t, Failed, r.Code, 0)
	default:
		// Carriers' codes are without number, so they stay in the history.
		l.revise(t, Failed, reasonUndelivered, 0)
	}
	if r.late == 0 {
		l.log(t.task, t.id, r.provider, cmp.Or(r.At, l.now), 0, fates[r.Fate], &channel.Verdict{Code: r.Code, Message: r.Message})
	}
}

// fates names the lines that reports add to a history.
var fates = map[channel.Fate]string{channel.Taken: "found", channel.Delivered: "delivered", channel.Undelivered: "undelivered"}

// dropReplayOf is for a target that was replayed and has arrived after all. Its
// latest replay gives way to it, unless that has gone out too.
func (e *Engine) dropReplayOf(tx *store.Tx, arrived *storedTarget) error {
	last := arrived
	for last.supersededBy != 0 {
		next, err := loadTargets(&tx.Session, []store.ID{last.supersededBy}, tx.ForUpdate())
		if err != nil || len(next) == 0 {
			return err
		}
		last = next[0]
	}
	l := e.newLedger(tx)
	if last.isFailure() {
		*l.counts(last.task).of(last.state)--
		l.giveWay(last, arrived)
	} else if last.state == Pending {
		found, err := lockDeliveries(tx, []targetKey{{last.taskID, last.id}})
		if l.fail(err); found[last.id] != nil && found[last.id].lane < leasedLane {
			l.takeBack(found[last.id], last, arrived, reasonDuplicate)
		}
	}
	return l.flush()
}
