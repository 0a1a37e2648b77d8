package rule

import (
	"context"
	"fmt"
	"time"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	maxCaps  = 100
	maxLimit = 1000
	// maxSpan is the longest that a cap or the window for identical content looks back.
	maxSpan = 31 * 24 * time.Hour
)

// Settings are the rules of the whole deployment.
type Settings struct {
	QuietHours   *QuietHours    `json:"quiet_hours,omitzero" doc:"For those who have none of their own"`
	Caps         []Cap          `json:"caps" required:"false" maxItems:"100"`
	RepeatWindow input.Duration `json:"repeat_window,omitzero" doc:"For how long identical content is dropped: 1s to 744h; not at all by default"`
}

// Cap lets a recipient get Limit messages on a channel in any span of Per.
type Cap struct {
	Channel channel.Name   `json:"channel,omitzero" doc:"By default each channel but mq and webhook, counted separately"`
	Topic   string         `json:"topic,omitzero" doc:"By default all topics together, sparing high priority and mandatory topics"`
	Limit   int            `json:"limit" minimum:"1" maximum:"1000"`
	Per     input.Duration `json:"per" doc:"1s to 744h"`
}

func (s *Settings) check() error {
	return fault.First(
		fault.Within("quiet_hours", s.QuietHours.check()),
		checkList("caps", s.Caps, maxCaps, Cap.check),
		checkRepeatWindow(&s.RepeatWindow),
	)
}

func (c Cap) check() error {
	return fault.First(
		input.OneOf("channel", c.Channel, channel.Names()...),
		input.Key("topic", c.Topic),
		input.Range("limit", c.Limit, 1, maxLimit),
		c.Per.Check("per", time.Second, maxSpan),
	)
}

func checkRepeatWindow(window *input.Duration) error {
	if window == nil || *window == 0 {
		return nil
	}
	return window.Check("repeat_window", time.Second, maxSpan)
}

func checkList[T any](field string, list []T, most int, check func(T) error) error {
	err := input.Count(field, len(list), most)
	for i := 0; err == nil && i < len(list); i++ {
		err = fault.Within(fmt.Sprintf("%s[%d]", field, i), check(list[i]))
	}
	return err
}

// Settings returns the deployment's rules, which the caller must not change.
func (r *Rules) Settings(ctx context.Context) (Settings, error) {
	book, err := r.current(ctx)
	if err != nil {
		return Settings{}, err
	}
	return book.contents.Settings, nil
}

// PutSettings replaces the deployment's rules.
func (r *Rules) PutSettings(ctx context.Context, who *auth.Caller, s Settings) (Settings, error) {
	if err := s.check(); err != nil {
		return s, err
	}
	return s, r.change(ctx, func(tx *store.Tx, c *contents) error {
		c.Settings = s
		return audit.Add(tx, who, "rules.put", "", audit.Note{}, s)
	})
}
