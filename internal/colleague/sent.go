package colleague

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// pageRecipients is the number of recipients after which a page ends early.
const pageRecipients = 2000

// SentMessage is a message as its sender sees it.
type SentMessage struct {
	ID         store.ID     `json:"id"`
	Title      string       `json:"title"`
	Body       string       `json:"body"`
	Format     inbox.Format `json:"format" doc:"As of an item"`
	Level      inbox.Level  `json:"level"`
	CreatedAt  store.Time   `json:"created_at"`
	RecalledAt *store.Time  `json:"recalled_at" nullable:"true"`
	Everyone   bool         `json:"everyone"`
	Recipients []Addressee  `json:"recipients" doc:"More than 100 are filled in the background, a moment after sending"`
}

// Addressee is somebody whom a message was for.
type Addressee struct {
	ID     string      `json:"id"`
	Name   string      `json:"name" doc:"Empty if the directory has none"`
	ReadAt *store.Time `json:"read_at" nullable:"true"`
}

// Sent lists a user's messages, newest first, from below the id before.
func (c *Colleagues) Sent(ctx context.Context, user string, before store.ID, limit int) (store.Page[SentMessage], error) {
	return c.page(ctx, user, limit, "task_id < ?", before)
}

// Recall takes one of a user's messages out of every inbox. It is safe to repeat.
func (c *Colleagues) Recall(ctx context.Context, user string, id store.ID) (SentMessage, error) {
	_, err := c.message(ctx, user, id)
	if err == nil {
		_, err = c.tasks.Recall(ctx, c.caller, id)
	}
	if err != nil {
		return SentMessage{}, err
	}
	return c.message(ctx, user, id)
}

func (c *Colleagues) message(ctx context.Context, user string, id store.ID) (SentMessage, error) {
	page, err := c.page(ctx, user, 1, "task_id = ?", id)
	if err != nil || len(page.Items) == 0 {
		return SentMessage{}, fault.First(err, fault.Missing("message"))
	}
	return page.Items[0], nil
}

func (c *Colleagues) page(ctx context.Context, user string, limit int, condition string, id store.ID) (page store.Page[SentMessage], err error) {
	if _, err := c.directory.Admit(ctx, user); err != nil {
		return page, err
	}
	err = c.db.Read(ctx, func(s *store.Session) (err error) {
		var found []SentMessage
		query := "SELECT task_id, everyone FROM colleague_message" + s.Using("colleague_sender") + " WHERE sender = ? AND " + condition + " ORDER BY task_id DESC LIMIT ?"
		err = s.Query(query, []any{user, id, limit + 1}, func(row store.Row) error {
			var m SentMessage
			err := row.Scan(&m.ID, &m.Everyone)
			found = append(found, m)
			return err
		})
		if err == nil {
			page, err = c.fill(s, found, limit)
		}
		return err
	})
	return page, err
}

// fill makes a page of messages of which only the rows have been read.
func (c *Colleagues) fill(s *store.Session, found []SentMessage, limit int) (page store.Page[SentMessage], err error) {
	recipients := 0
	for i, m := range found {
		if i == limit || recipients >= pageRecipients {
			page.NextCursor = found[i-1].ID.String()
			break
		}
		posted, err := c.tasks.Posted(s, c.caller.Application, m.ID)
		if fault.Is(err, fault.NotFound) {
			continue // retention is deleting it
		} else if err != nil {
			return page, err
		}
		m.Title, m.Body, m.Format, m.Level = posted.Title, posted.Body, posted.Format, posted.Level
		m.CreatedAt, m.RecalledAt = posted.CreatedAt, orNull(posted.RecalledAt)
		for _, to := range posted.To {
			m.Recipients = append(m.Recipients, Addressee{ID: to.Recipient, ReadAt: orNull(to.ReadAt)})
		}
		page.Items, recipients = append(page.Items, m), recipients+len(m.Recipients)
	}
	return page, addNames(s, page.Items)
}

func addNames(s *store.Session, messages []SentMessage) error {
	var ids []string
	places := map[string][]*Addressee{}
	for _, m := range messages {
		for i, to := range m.Recipients {
			if places[to.ID] == nil {
				ids = append(ids, to.ID)
			}
			places[to.ID] = append(places[to.ID], &m.Recipients[i])
		}
	}
	profiles, err := directory.Profiles(s, ids)
	for _, profile := range profiles {
		for _, to := range places[string(profile.ID)] {
			to.Name = profile.Name
		}
	}
	return err
}

func orNull(t store.Time) *store.Time {
	if t == 0 {
		return nil
	}
	return &t
}
