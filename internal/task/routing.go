package task

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// RoutingMode is how a notification uses its channels.
type RoutingMode string

// The modes.
const (
	RouteAll      RoutingMode = "all"      // all at once
	RouteFirst    RoutingMode = "first"    // in order, until one works
	RouteEscalate RoutingMode = "escalate" // in order and with waits, until it is read
)

// RoutingModes lists every mode.
func RoutingModes() []RoutingMode { return []RoutingMode{RouteAll, RouteFirst, RouteEscalate} }

// Routing makes steps of the channels, in the order written.
type Routing struct {
	Mode RoutingMode      `json:"mode,omitzero" doc:"all by default"`
	Wait []input.Duration `json:"wait,omitempty" doc:"For escalate: the time before each step after the first, or one time for all"`
}

const maxStepWait = 7 * 24 * time.Hour

func (r *Request) checkRouting() error {
	mode, waits, steps := r.Routing.Mode, r.Routing.Wait, len(r.Channels)
	if mode == "" && waits == nil {
		return nil
	}
	if err := input.OneOf("routing.mode", mode, RoutingModes()...); err != nil {
		return err
	}
	switch {
	case mode != RouteEscalate && len(waits) > 0:
		return fault.Field("routing.wait", "invalid_value", `is for the mode "escalate"`)
	case mode == "" || mode == RouteAll:
		return nil
	case steps < 2 || len(distinct(slices.Clone(r.Channels))) < steps:
		return fault.Field("channels", "invalid_value", "must name two or more channels, each once, in the order in which to try them")
	case mode == RouteEscalate && len(waits) != 1 && len(waits) != steps-1:
		return fault.Field("routing.wait", "invalid_value", `must give the time before each of the %d later steps, or one for all, such as ["10m"]`, steps-1)
	}
	for i, wait := range waits {
		if err := wait.Check(fmt.Sprintf("routing.wait[%d]", i), time.Second, maxStepWait); err != nil {
			return err
		}
	}
	return nil
}

// checkSteps refuses steps that are not for the same people.
func (t *record) checkSteps() error {
	alone := func(c channel.Name) bool { return t.message.Routes[c].Alone }
	first := t.message.Channels[0]
	if t.message.Routing.Mode != "" && slices.ContainsFunc(t.message.Channels, func(c channel.Name) bool { return alone(c) != alone(first) }) {
		return fault.Field("routing.mode", "invalid_value", "cannot make steps of a channel that reaches people and one that sends a single message, as to a group robot")
	}
	return nil
}

func (t *record) step(c channel.Name) int { return slices.Index(t.message.Channels, c) }

func (t *record) fallsBack() bool { return t.message.Routing.Mode == RouteFirst }

// nextChannel returns the first channel after a step that reaches an owner, or "".
func (t *record) nextChannel(step int, owner inbox.Owner) channel.Name {
	for _, c := range t.message.Channels[step+1:] {
		if t.reaches(c, owner) {
			return c
		}
	}
	return ""
}

// escalatesTo reports whether a channel is only for those who have not read the notification.
func (t *record) escalatesTo(c channel.Name) bool {
	return t.message.Routing.Mode == RouteEscalate && c != t.message.Channels[0]
}

// stepTime is when a channel's targets are due, or zero if they are at once.
func (t *record) stepTime(c channel.Name) store.Time {
	if !t.escalatesTo(c) {
		return t.sendAt
	}
	return t.escalation(c, func(at store.Time) store.Time { return at })
}

// escalation is when a step is due if quiet puts off each one that interrupts. The
// steps after one that is put off keep their distance from it.
func (t *record) escalation(c channel.Name, quiet func(store.Time) store.Time) store.Time {
	at, waits := t.sendable(), t.message.Routing.Wait
	for i, step := range t.message.Channels[:t.step(c)+1] {
		if i > 0 {
			at = at.Add(time.Duration(waits[min(i, len(waits))-1]))
		}
		if step.Interrupts() {
			at = quiet(at)
		}
	}
	return at
}

// loadEscalated returns why the addressees of some hearings need no further step, for
// those who need none.
func loadEscalated(s *store.Session, hearings []*hearing) (map[chainKey]string, error) {
	owners, reasons := map[store.ID][]string{}, map[chainKey]string{}
	for _, h := range hearings {
		if d := h.drafts[0]; h.task.escalatesTo(d.channel) {
			owners[h.task.id] = append(owners[h.task.id], string(d.addressee()))
		}
	}
	for task, owners := range owners {
		query := "SELECT t.owner, t.reason FROM notification_target t" + s.Using("target_owner") + " WHERE t.task_id = ? AND (t.reason = ?" +
			" OR (t.item_id <> 0 AND EXISTS (SELECT 1 FROM inbox_item i WHERE " + inbox.Seen + "))) AND t.indexed_owner IN "
		err := store.QueryIn(s, query, distinct(owners), "", func(row store.Row) error {
			key, reason := chainKey{task: task}, ""
			err := row.Scan(&key.addressee, &reason)
			reasons[key] = cmp.Or(reason, reasonAlreadyRead)
			return err
		}, task, reasonRepeated)
		if err != nil {
			return nil, err
		}
	}
	return reasons, nil
}
