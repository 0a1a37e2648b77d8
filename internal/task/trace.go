package task

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// maxHistory is the most lines that are shown of one target. A night of probes makes more.
const maxHistory = 100

// Attempt is one call to a provider, or later news of one.
type Attempt struct {
	At          store.Time           `json:"at"`
	DurationMS  int                  `json:"duration_ms"`
	Provider    string               `json:"provider"`
	Outcome     string               `json:"outcome" enum:"accepted,rejected,unfit,retry,later,throttled,blocked,split,doubtful,found,delivered,undelivered,recalled,not_recalled,not_rendered"`
	Code        string               `json:"code,omitzero"`
	Message     string               `json:"message,omitzero" doc:"The provider's words, without secrets or phone numbers"`
	RequestID   string               `json:"request_id,omitzero"`
	Reference   string               `json:"reference,omitzero" doc:"The provider's id for the message"`
	Explanation *channel.Explanation `json:"explanation,omitzero"`
}

// Story is a target with all that has happened to it.
type Story struct {
	Target
	Held    Hold         `json:"held,omitzero" doc:"A wait that it has behind it"`
	Replay  ReplayOrigin `json:"replay,omitzero" doc:"The replay that made it, if the caller may see that"`
	History []Attempt    `json:"history" doc:"The latest 100, oldest first"`
	ReadAt  store.Time   `json:"read_at,omitzero" doc:"Of its inbox item"`
}

// Hold is a wait that the rules or the routing put on a target.
type Hold struct {
	For   string     `json:"for" enum:"quiet_hours,digest,escalation"`
	Until store.Time `json:"until"`
}

const heldForEscalation = "escalation"

// hold works a target's wait out from when it fell due, so that sending writes nothing for it.
func (t *storedTarget) hold() Hold {
	task := t.task
	unheld := max(task.sendable(), task.stepTime(t.channel))
	if t.replayOf != 0 || (task.fallsBack() && task.step(t.channel) > 0) {
		// It fell due as it was made, which is a little after its id was taken.
		unheld = t.id.Time().Add(10 * time.Second)
	}
	switch {
	case t.due > unheld && task.message.Digest != nil && t.replayOf == 0:
		return Hold{reasonDigest, t.due}
	case t.due > unheld:
		return Hold{reasonQuietHours, t.due}
	case task.escalatesTo(t.channel) && t.replayOf == 0:
		return Hold{heldForEscalation, unheld}
	}
	return Hold{}
}

// Story returns one of an application's targets.
func (e *Engine) Story(ctx context.Context, application int64, id store.ID) (story Story, err error) {
	q, _ := e.newTargetSearch(application, TargetFilter{}, "")
	err = e.db.Read(ctx, func(s *store.Session) error {
		found, err := q.targets(s, targetsBy(s, "target_id").Where("t.id = ?", id), 1)
		if err != nil || len(found) == 0 {
			return fault.First(err, fault.Missing("target"))
		}
		stories, err := e.stories(s, application, found)
		if err == nil {
			story = stories[0]
		}
		return err
	})
	return story, err
}

func (e *Engine) stories(s *store.Session, application int64, targets []Target) ([]Story, error) {
	ids := make([]store.ID, len(targets))
	for i, t := range targets {
		ids[i] = t.ID
	}
	stored, err := loadTargets(s, distinct(ids), "")
	if err := fault.First(err, e.describe(s, targets)); err != nil {
		return nil, err
	}
	holds := map[store.ID]Hold{}
	for _, t := range stored {
		// One that still waits says so in waiting_for, and one that was stopped first never got there.
		if hold := t.hold(); hold.Until <= cmp.Or(t.finishedAt, s.Now()) {
			holds[t.id] = hold
		}
	}
	stories := make([]Story, len(targets))
	for i, t := range targets {
		if stories[i], err = e.story(s, application, t); err != nil {
			return nil, err
		}
		stories[i].Held = holds[t.ID]
	}
	return stories, nil
}

func (e *Engine) story(s *store.Session, application int64, t Target) (story Story, err error) {
	set := e.providers.Current()
	story.Target = t
	if story.Replay, err = replayOrigin(s, application, t); err != nil {
		return story, err
	}
	if t.Item != 0 {
		_, err := s.Get("SELECT i.read_at FROM notification_target t JOIN inbox_item i ON "+inbox.EverRead+" WHERE t.task_id = ? AND t.id = ?",
			[]any{t.Notification, t.ID}, &story.ReadAt)
		return story, err
	}
	const query = "SELECT started_at, duration_ms, provider, outcome, code, message, request_id, reference FROM notification_attempt" +
		" WHERE target_id = ? ORDER BY id DESC LIMIT ?"
	err = s.Query(query, []any{t.ID, maxHistory}, func(row store.Row) error {
		var a Attempt
		err := row.Scan(&a.At, &a.DurationMS, &a.Provider, &a.Outcome, &a.Code, &a.Message, &a.RequestID, &a.Reference)
		a.Explanation = explanation(set, a.Provider, a.Code)
		story.History = append(story.History, a)
		return err
	})
	slices.Reverse(story.History)
	return story, err
}

// Trace answers "why did they not get it?".
type Trace struct {
	Finding       *channel.Explanation `json:"finding,omitzero" doc:"Set if there is no target to tell the story"`
	Notifications []Notification       `json:"notifications" doc:"Those of the targets, and all that have the business key or id"`
	Targets       []Story              `json:"targets" doc:"Newest first. For a station's account they include the station's own"`
	More          bool                 `json:"more,omitzero" doc:"There are older ones; narrow the filter"`
}

var (
	neverSent = because(
		"No notification matches.", "Look in the sending application: it has not sent one, or was refused.",
		"没有找到相应的通知。", "请检查发送方：它没有发送，或者请求被拒绝了。")
	notAddressed = because(
		"There are such notifications, and none has a target that matches.",
		"If one is scheduled or processing, its targets are still to be made. Otherwise the sender did not name this recipient.",
		"存在相应的通知，但没有符合条件的发送记录。", "如果通知仍在等待或处理中，发送记录尚未生成；否则说明发送方没有指定该接收人。")
)

// Trace gathers what became of the notifications for a business key, a recipient or a station.
func (e *Engine) Trace(ctx context.Context, application int64, filter TargetFilter, limit int) (trace Trace, err error) {
	q, err := e.newTargetSearch(application, filter, "")
	if err != nil {
		return trace, err
	}
	if !q.byOwner() && filter.BusinessKey == "" && filter.Notification == "" {
		return trace, fault.Field("business_key", "required", "give a business_key, a recipient, a station, an address or a notification")
	}
	if filter.Recipient != "" {
		access, err := e.directory.Access(ctx, string(filter.Recipient))
		if q.sharedWith = access.Station; err != nil {
			return trace, err
		}
	}
	var tasks []store.ID
	err = e.db.Search(ctx, func(s *store.Session) error {
		targets, err := q.run(s, limit+1)
		trace.More, targets = len(targets) > limit, targets[:min(len(targets), limit)]
		if err == nil && (q.BusinessKey != "" || q.Notification != "") {
			tasks, err = q.tasks(s, q.last, limit)
		}
		if err == nil {
			trace.Targets, err = e.stories(s, application, targets)
		}
		for _, t := range targets {
			tasks = append(tasks, t.Notification)
		}
		return err
	})
	for _, id := range slices.Backward(distinct(tasks)) {
		if err == nil {
			var n Notification
			n, err = e.Notification(ctx, application, id)
			trace.Notifications = append(trace.Notifications, n)
		}
	}
	if len(trace.Notifications) == 0 {
		trace.Finding = &neverSent.Explanation
	} else if len(trace.Targets) == 0 {
		trace.Finding = &notAddressed.Explanation
	}
	return trace, err
}
