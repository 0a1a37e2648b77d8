package task

import (
	"context"
	"slices"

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
	Explanation *channel.Explanation `json:"explanation,omitzero" doc:"Of its reason, or of why its provider is paused"`
	History     []Attempt            `json:"history" doc:"The latest 100, oldest first"`
	ReadAt      store.Time           `json:"read_at,omitzero" doc:"Of its inbox item"`
}

// Story returns one of an application's targets.
func (e *Engine) Story(ctx context.Context, application int64, id store.ID) (story Story, err error) {
	q, _ := e.newTargetSearch(application, TargetFilter{}, "")
	err = e.db.Read(ctx, func(s *store.Session) error {
		found, err := q.targets(s, targetsBy(s, "target_id").Where("t.id = ?", id), 1)
		if err != nil || len(found) == 0 {
			return fault.First(err, fault.Missing("target"))
		}
		if err = e.addWaiting(s, found); err == nil {
			story, err = e.story(s, found[0])
		}
		return err
	})
	return story, err
}

func (e *Engine) story(s *store.Session, t Target) (Story, error) {
	set := e.providers.Current()
	story := Story{Target: t, Explanation: explanation(set, t.Provider, t.Reason)}
	if p := set.Get(t.Provider); t.WaitingFor == waitProvider && p != nil && p.State.Code != "" {
		story.Explanation = explanation(set, p.Name, p.State.Code)
	}
	if t.Item != 0 {
		_, err := s.Get("SELECT i.read_at FROM notification_target t JOIN inbox_item i ON "+inbox.EverRead+" WHERE t.task_id = ? AND t.id = ?",
			[]any{t.Notification, t.ID}, &story.ReadAt)
		return story, err
	}
	const query = "SELECT started_at, duration_ms, provider, outcome, code, message, request_id, reference FROM notification_attempt" +
		" WHERE target_id = ? ORDER BY id DESC LIMIT ?"
	err := s.Query(query, []any{t.ID, maxHistory}, func(row store.Row) error {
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
	Notifications []Notification       `json:"notifications" doc:"Those of the targets, and all that have the business key"`
	Targets       []Story              `json:"targets" doc:"Newest first. For a station's account they include the station's own"`
	More          bool                 `json:"more,omitzero" doc:"There are older ones; narrow the filter"`
}

var (
	neverSent = because(
		"No notification matches.", "Look in the sending application: it has not sent one, or was refused.",
		"没有找到相应的通知。", "请检查发送方：它没有发送，或者请求被拒绝了。")
	notAddressed = because(
		"There are notifications with this business key, and none has a target that matches.",
		"If one is scheduled or processing, its targets are still to be made. Otherwise the sender did not name this recipient.",
		"该业务键有通知，但没有符合条件的发送记录。", "如果通知仍在等待或处理中，发送记录尚未生成；否则说明发送方没有指定该接收人。")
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
		if err == nil && q.BusinessKey != "" {
			tasks, err = q.tasks(s, q.last, limit)
		}
		err = fault.First(err, e.addWaiting(s, targets))
		for i := 0; err == nil && i < len(targets); i++ {
			var story Story
			story, err = e.story(s, targets[i])
			trace.Targets, tasks = append(trace.Targets, story), append(tasks, story.Notification)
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
