package rule

import (
	"cmp"
	"context"
	"slices"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	maxTopics      = 1000
	maxName        = 100 // characters
	maxDescription = 500
)

// TopicLabel is what a user's settings page shows of a topic.
type TopicLabel struct {
	Key         input.ID `json:"key,omitzero" doc:"The topic as sends name it"`
	Name        string   `json:"name,omitzero" maxLength:"100"`
	Description string   `json:"description,omitzero" maxLength:"500"`
	Mandatory   bool     `json:"mandatory" required:"false" doc:"Nobody can mute it"`
}

// Topic is a managed topic. A send may name any other too.
type Topic struct {
	TopicLabel
	RepeatWindow *input.Duration `json:"repeat_window,omitzero" doc:"Replaces the deployment's window for identical content; 0s is none"`
}

func (t *Topic) check() error {
	return fault.First(
		input.RequiredKey("key", t.Key),
		input.Chars("name", t.Name, maxName),
		input.Chars("description", t.Description, maxDescription),
		checkRepeatWindow(t.RepeatWindow),
	)
}

// findTopic returns where a topic is, or would be.
func (c *contents) findTopic(key string) (int, bool) {
	return slices.BinarySearchFunc(c.Topics, input.ID(key), func(t Topic, key input.ID) int { return cmp.Compare(t.Key, key) })
}

// PutTopic creates or replaces a topic. t may repeat the key, so that what was read can be put back.
func (r *Rules) PutTopic(ctx context.Context, who *auth.Caller, key string, t Topic) (Topic, error) {
	if t.Key != "" && string(t.Key) != key {
		return t, fault.Field("key", "invalid_value", "differs from the key in the path; leave it out")
	}
	t.Key = input.ID(key)
	if err := t.check(); err != nil {
		return t, err
	}
	return t, r.change(ctx, func(tx *store.Tx, c *contents) error {
		switch i, found := c.findTopic(key); {
		case found:
			c.Topics[i] = t
		case len(c.Topics) < maxTopics:
			c.Topics = slices.Insert(c.Topics, i, t)
		default:
			return fault.New(fault.Conflict, "too_many_topics", "there are %d managed topics, which is the limit; delete one first", maxTopics)
		}
		return audit.Add(tx, who, "topic.put", key, audit.Note{}, t)
	})
}

// DeleteTopic makes a topic an unmanaged one. The mutes and caps that name it stay.
func (r *Rules) DeleteTopic(ctx context.Context, who *auth.Caller, key string) error {
	return r.change(ctx, func(tx *store.Tx, c *contents) error {
		i, found := c.findTopic(key)
		if !found {
			return fault.Missing("topic")
		}
		c.Topics = slices.Delete(c.Topics, i, i+1)
		return audit.Add(tx, who, "topic.delete", key, audit.Note{}, nil)
	})
}

// Topic returns one managed topic.
func (r *Rules) Topic(ctx context.Context, key string) (Topic, error) {
	book, err := r.current(ctx)
	if err != nil {
		return Topic{}, err
	}
	i, found := book.contents.findTopic(key)
	if !found {
		return Topic{}, fault.Missing("topic")
	}
	return book.contents.Topics[i], nil
}

// Topics lists the managed topics in order of key, from above the key after.
func (r *Rules) Topics(ctx context.Context, after string, limit int) (store.Page[Topic], error) {
	book, err := r.current(ctx)
	if err != nil {
		return store.Page[Topic]{}, err
	}
	i, found := book.contents.findTopic(after)
	if found {
		i++
	}
	return store.NewPage(book.contents.Topics[i:], limit, func(t Topic) string { return string(t.Key) }), nil
}

// TopicLabels is Topics as users see them.
func (r *Rules) TopicLabels(ctx context.Context, after string, limit int) (store.Page[TopicLabel], error) {
	topics, err := r.Topics(ctx, after, limit)
	labels := store.Page[TopicLabel]{NextCursor: topics.NextCursor}
	for _, t := range topics.Items {
		labels.Items = append(labels.Items, t.TopicLabel)
	}
	return labels, err
}
