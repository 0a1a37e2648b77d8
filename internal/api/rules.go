package api

import (
	"context"
	"strings"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/store"
)

func (a *API) ruleRoutes() {
	rules := a.c.Rules

	handle(a, route{"GET /v1/rules", "getRules", "The default quiet hours, the caps and the window for identical content", keyWith(auth.ScopeRules, auth.ScopeOps)},
		func(c call, _ *struct{}) (*reply[rule.Settings], error) { return answer(rules.Settings(c)) })
	handle(a, route{"PUT /v1/rules", "putRules", "Replace those rules", keyWith(auth.ScopeRules)},
		func(c call, in *struct{ Body body[rule.Settings] }) (*reply[rule.Settings], error) {
			return with(in.Body, func(s rule.Settings) (rule.Settings, error) { return rules.PutSettings(c, c.key, s) })
		})
	a.preferenceRoutes()
	a.topicRoutes()
	a.suppressionRoutes()
}

func (a *API) preferenceRoutes() {
	rules, keeper := a.c.Rules, keyWith(auth.ScopeDirectory)
	put := func(c call, recipient string, b body[rule.Preferences]) (*reply[rule.Preferences], error) {
		return with(b, func(p rule.Preferences) (rule.Preferences, error) {
			return rules.PutPreferences(c, c.key, recipient, p)
		})
	}

	handle(a, route{"GET /v1/recipients/{id}/preferences", "getPreferences", "A recipient's mutes and quiet hours", keeper},
		func(c call, in *ByID) (*reply[rule.Preferences], error) { return answer(rules.Preferences(c, in.ID)) })
	handle(a, route{"PUT /v1/recipients/{id}/preferences", "putPreferences", "Replace a recipient's mutes and quiet hours", keeper},
		func(c call, in *putInput[rule.Preferences]) (*reply[rule.Preferences], error) {
			return put(c, in.ID, in.Body)
		})
	handle(a, route{"GET /v1/inbox/preferences", "getOwnPreferences", "The user's mutes and quiet hours", inboxToken},
		ifActive(a, func(c call, _ *struct{}) (*reply[rule.Preferences], error) {
			return answer(rules.Preferences(c, c.user.Recipient))
		}))
	handle(a, route{"PUT /v1/inbox/preferences", "putOwnPreferences", "Replace the user's mutes and quiet hours", inboxToken},
		ifActive(a, func(c call, in *struct{ Body body[rule.Preferences] }) (*reply[rule.Preferences], error) {
			return put(c, c.user.Recipient, in.Body)
		}))
}

// ifActive keeps a deactivated user from a handler.
func ifActive[I, O any](a *API, handler func(call, *I) (*O, error)) func(call, *I) (*O, error) {
	return func(c call, in *I) (*O, error) {
		if _, err := a.c.Directory.Admit(c, c.user.Recipient); err != nil {
			return nil, err
		}
		return handler(c, in)
	}
}

type topicInput struct {
	Key string `path:"key"`
}

type putTopicInput struct {
	Key  string `path:"key"`
	Body body[rule.Topic]
}

func (a *API) topicRoutes() {
	rules, ruler, reader := a.c.Rules, keyWith(auth.ScopeRules), keyWith(auth.ScopeRules, auth.ScopeSend, auth.ScopeOps, auth.ScopeDirectory)

	handle(a, route{"PUT /v1/topics/{key}", "putTopic", "Create or replace a managed topic", ruler},
		func(c call, in *putTopicInput) (*reply[rule.Topic], error) {
			return with(in.Body, func(t rule.Topic) (rule.Topic, error) { return rules.PutTopic(c, c.key, in.Key, t) })
		})
	handle(a, route{"GET /v1/topics/{key}", "getTopic", "One managed topic", reader},
		func(c call, in *topicInput) (*reply[rule.Topic], error) { return answer(rules.Topic(c, in.Key)) })
	handle(a, route{"DELETE /v1/topics/{key}", "deleteTopic", "Stop managing a topic; sends may still name it", ruler},
		func(c call, in *topicInput) (*struct{}, error) { return nil, rules.DeleteTopic(c, c.key, in.Key) }, noContent)
	handle(a, route{"GET /v1/topics", "listTopics", "The managed topics, in order of key", reader},
		func(c call, in *Paging) (*reply[store.Page[rule.Topic]], error) {
			return pageByID(*in, func(after string) (store.Page[rule.Topic], error) { return rules.Topics(c, after, in.Limit) })
		})
	handle(a, route{"GET /v1/inbox/topics", "listInboxTopics", "The managed topics, for a settings page", inboxToken},
		ifActive(a, func(c call, in *Paging) (*reply[store.Page[rule.TopicLabel]], error) {
			return pageByID(*in, func(after string) (store.Page[rule.TopicLabel], error) { return rules.TopicLabels(c, after, in.Limit) })
		}))
}

type suppressionsInput struct {
	Channel channel.Name `query:"channel"`
	Address string       `query:"address" doc:"A whole address, in any spelling"`
	Paging
}

type suppressionInput struct {
	Channel channel.Name `path:"channel"`
	Address string       `path:"address"`
}

func (a *API) suppressionRoutes() {
	rules, ruler := a.c.Rules, keyWith(auth.ScopeRules)

	handle(a, route{"POST /v1/suppressions", "suppress", "Send nothing more to up to 1,000 addresses, with a result each", ruler},
		a.changeSuppressions(rules.Suppress), largeBody)
	handle(a, route{"POST /v1/suppressions/remove", "unsuppress", "Take up to 1,000 addresses off the list, with a result each", ruler},
		a.changeSuppressions(rules.Unsuppress), largeBody)
	handle(a, route{"DELETE /v1/suppressions/{channel}/{address}", "deleteSuppression", "Take one address off the list", ruler},
		func(c call, in *suppressionInput) (*struct{}, error) {
			faults, err := rules.Unsuppress(c, c.key, []*rule.Suppression{{Destination: rule.Destination{Channel: in.Channel, Address: input.ID(in.Address)}}})
			return nil, fault.First(err, faults[0])
		}, noContent)
	handle(a, route{"GET /v1/suppressions", "listSuppressions", "The suppressed addresses, newest first", ruler},
		func(c call, in *suppressionsInput) (*reply[store.Page[rule.Suppression]], error) {
			// A plus that was pasted into the query arrives as a blank. Without it, a foreign
			// phone could be taken for a local one.
			if rest, found := strings.CutPrefix(in.Address, " "); found {
				in.Address = "+" + rest
			}
			return newestFirst(in.Paging, func(before store.ID) (store.Page[rule.Suppression], error) {
				return rules.Suppressions(c, rule.Destination{Channel: in.Channel, Address: input.ID(in.Address)}, before, in.Limit)
			})
		})
}

// SuppressionResult is what became of one entry of a batch.
type SuppressionResult struct {
	Channel string   `json:"channel,omitzero"`
	Address string   `json:"address,omitzero" doc:"As the list spells it"`
	Error   *Problem `json:"error,omitzero"`
}

func (a *API) changeSuppressions(
	change func(context.Context, *auth.Caller, []*rule.Suppression) ([]error, error),
) func(call, *batchInput[rule.Suppression]) (*reply[BatchReply[SuppressionResult]], error) {
	return func(c call, in *batchInput[rule.Suppression]) (*reply[BatchReply[SuppressionResult]], error) {
		items, err := writeBatch(in.Body, func(entries []*rule.Suppression) ([]error, error) { return change(c, c.key, entries) })
		if err != nil {
			return nil, err
		}
		return batchReply(a, items, func(i int, problem *Problem) SuppressionResult {
			entry := items[i].value
			return SuppressionResult{Channel: string(entry.Channel), Address: string(entry.Address), Error: problem}
		})
	}
}
