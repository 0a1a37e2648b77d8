package task

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Span is how far back an overview looks.
type Span string

// Spans lists every span, the shortest first.
func Spans() []Span { return []Span{"1h", "24h", "7d", "30d"} }

var spans = map[Span]struct {
	step  time.Duration
	steps int
}{"1h": {time.Minute, 60}, "24h": {time.Hour, 24}, "7d": {6 * time.Hour, 28}, "30d": {24 * time.Hour, 30}}

// OverviewFilter chooses what an overview sums.
type OverviewFilter struct {
	Span    Span         `query:"span" default:"24h"`
	Channel channel.Name `query:"channel" doc:"Narrows all but channels"`
}

// Overview sums up every application's targets. It leaves out alerts and status events.
type Overview struct {
	Sums
	StepSeconds int           `json:"step_seconds"`
	Steps       []Step        `json:"steps" doc:"Oldest first. The last is under way"`
	Channels    []ChannelSums `json:"channels" doc:"Those with any targets in the span"`
}

// Outcomes counts the targets that were created, and that reached each result. One whose
// result changed counts under each.
type Outcomes struct {
	Created   int `json:"created"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	Unknown   int `json:"unknown"`
	Skipped   int `json:"skipped"`
	Canceled  int `json:"canceled"`
}

// Sums is what happened to some targets.
type Sums struct {
	Outcomes Outcomes `json:"outcomes"`
	Replays  Outcomes `json:"replays" doc:"The results of those that replays made"`
	Delay    *Delay   `json:"delay,omitzero" doc:"Of those that a provider accepted, replays aside"`

	delays histogram
}

// Step is one interval of a span.
type Step struct {
	From store.Time `json:"from"`
	Sums
}

// ChannelSums is one channel over a whole span.
type ChannelSums struct {
	Channel channel.Name `json:"channel"`
	Sums
}

func (s *Sums) add(outcome string, n int) {
	if bucket, ok := delayBuckets[outcome]; ok {
		s.delays[bucket] += n
		return
	}
	o := &s.Outcomes
	outcome, replay := strings.CutPrefix(outcome, replayOutcome)
	if replay {
		o = &s.Replays
	}
	if i := slices.Index([]State{created, Succeeded, Failed, Unknown, Skipped, Canceled}, State(outcome)); i >= 0 {
		*[...]*int{&o.Created, &o.Succeeded, &o.Failed, &o.Unknown, &o.Skipped, &o.Canceled}[i] += n
	}
}

// Overview reads totals and no targets, so it takes as long however many are stored.
// Steps longer than an hour begin with the days of zone, to the whole hour.
func (e *Engine) Overview(ctx context.Context, filter OverviewFilter, zone *time.Location) (o Overview, err error) {
	err = fault.First(input.Required("span", filter.Span), input.OneOf("span", filter.Span, Spans()...), input.OneOf("channel", filter.Channel, channel.Names()...))
	if err != nil {
		return o, err
	}
	now, span := e.db.Now(), spans[filter.Span]
	_, offset := time.UnixMilli(int64(now)).In(zone).Zone()
	step := store.Time(span.step.Milliseconds())
	from := now - (now+hourOf(store.Time(offset)*1000))%step - step*store.Time(span.steps-1)

	o.StepSeconds, o.Steps = int(span.step.Seconds()), make([]Step, span.steps)
	byChannel := map[string]*Sums{}
	for _, c := range channel.Names() {
		byChannel[string(c)] = new(Sums)
	}
	err = e.db.Read(ctx, func(s *store.Session) error {
		return eachTotal(s, from, span.step >= time.Hour, func(t Total) {
			if sums := byChannel[t.Channel]; sums != nil {
				if sums.add(t.Outcome, t.Total); filter.Channel == "" || t.Channel == string(filter.Channel) {
					o.add(t.Outcome, t.Total)
					o.Steps[min(int((t.Minute-from)/step), span.steps-1)].add(t.Outcome, t.Total) // another node's clock may be ahead
				}
			}
		})
	})
	o.Delay = o.delays.summary()
	for i := range o.Steps {
		o.Steps[i].From, o.Steps[i].Delay = from+step*store.Time(i), o.Steps[i].delays.summary()
	}
	for _, c := range channel.Names() {
		if sums := byChannel[string(c)]; *sums != (Sums{}) {
			sums.Delay = sums.delays.summary()
			o.Channels = append(o.Channels, ChannelSums{c, *sums})
		}
	}
	return o, err
}
