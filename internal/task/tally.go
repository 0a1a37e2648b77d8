package task

import (
	"cmp"
	"maps"
	"slices"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// AlertChannel is the channel under which all alerts are totalled.
const AlertChannel = "alert"

// created is the outcome under which new targets are totalled, beside the final states.
const created = "created"

// tally is one kind of thing that happens to targets.
type tally struct {
	channel          channel.Name
	outcome          State
	provider, reason string
	replay           bool
}

// replayOutcome goes before the outcomes under which the results of replays are totalled
// once more. Like those of delays, they have a colon, by which Totals leaves them out.
const replayOutcome = "replay:"

// totalledAs keeps the server's own tasks apart from any channel, so that an alert
// about failures cannot feed on itself.
func totalledAs(t *record, c channel.Name) channel.Name {
	switch t.application {
	case Alerts:
		return AlertChannel
	case statusEvents:
		return "status"
	}
	return c
}

func (l *ledger) tally(t *record, what tally, n int) {
	what.channel = totalledAs(t, what.channel)
	l.tallies[what] += n
}

// flushTotals comes last and in a fixed order, because its rows are the only ones
// that a node's transactions all want. Each node has rows of its own.
func (l *ledger) flushTotals() error {
	totals := make(map[tally]int, len(l.tallies))
	for what, n := range l.tallies {
		totals[tally{channel: what.channel, outcome: what.outcome}] += n
		if what.replay {
			totals[tally{channel: what.channel, outcome: replayOutcome + what.outcome}] += n
		}
	}
	for _, d := range l.delays {
		totals[tally{channel: d.channel, outcome: delayOutcomes[d.bucket()]}]++
	}
	rows := store.NewRows("notification_total", "minute", "channel", "outcome", "node", "total").
		OrAdd("minute, channel, outcome, node", "total")
	node := l.tx.NewID().Node()
	for _, what := range slices.SortedFunc(maps.Keys(totals), func(a, b tally) int {
		return cmp.Or(cmp.Compare(a.channel, b.channel), cmp.Compare(a.outcome, b.outcome))
	}) {
		rows.Add(int64(minuteOf(l.now)), string(what.channel), string(what.outcome), node, totals[what])
	}
	return l.tx.Insert(rows)
}
