package task

import (
	"errors"
	"maps"
	"slices"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// chainKey names the targets that a task has for somebody whom its request named.
type chainKey struct {
	task      store.ID
	addressee inbox.Owner
}

// chain is those of such targets that have not been superseded.
type chain []*storedTarget

// link is one of a chain's targets, by its owner.
type link struct {
	chainKey
	owner inbox.Owner
}

// loadChains returns the chains that some links are in. A station's targets are found
// through the accounts that it has now.
func loadChains(s *store.Session, links []link) (map[chainKey]chain, error) {
	var stations []string
	for _, l := range links {
		if id := l.addressee.Station(); id != "" {
			stations = append(stations, id)
		}
	}
	accounts, err := directory.Accounts(s, distinct(stations))
	if err != nil {
		return nil, err
	}
	owners := map[store.ID][]string{}
	for _, l := range links {
		owners[l.task] = append(owners[l.task], string(l.addressee), string(l.owner))
		for _, account := range accounts[l.addressee.Station()] {
			owners[l.task] = append(owners[l.task], string(inbox.OfRecipient(account.ID)))
		}
	}
	var found []*storedTarget
	for task, owners := range owners {
		query := selectTargets + s.Using("target_owner") + " WHERE task_id = ? AND superseded_by IS NULL AND indexed_owner IN "
		if err := store.QueryIn(s, query, distinct(owners), "", scanTargets(&found), task); err != nil {
			return nil, err
		}
	}
	chains := map[chainKey]chain{}
	for _, t := range found {
		chains[t.chain()] = append(chains[t.chain()], t)
	}
	return chains, nil
}

// followChains moves on the addressees of tasks that take the first channel that
// works. Whoever ends a target holds its task's row, so of two transactions that end
// one person's targets, the later sees what the earlier did.
func (l *ledger) followChains(links []link) error {
	tasks, err := loadTasks(&l.tx.Session, links, func(k link) store.ID { return k.task }, " ORDER BY id"+l.tx.ForUpdate())
	if err != nil || len(tasks) == 0 {
		return err
	}
	if l.reloaded == nil {
		l.reloaded = map[store.ID]*record{}
	}
	maps.Copy(l.reloaded, tasks)
	chains, err := loadChains(&l.tx.Session, links)
	if err != nil {
		return err
	}
	var steps []placement
	for _, key := range links {
		if t, targets := tasks[key.task], chains[key.chainKey]; targets != nil {
			delete(chains, key.chainKey)
			last := targets.lastStep(t)
			l.supersedeEarlier(t, targets, last)
			if next := t.nextChannel(last, key.addressee); next != "" && targets.missed(t, last, l.now) && l.mayFallBack(t, next) {
				steps = append(steps, placement{t.id, next, key.addressee})
				l.people.expect(t, key.addressee)
				l.texts.expectInbox(t, key.addressee)
			}
		}
	}
	if err := l.people.load(&l.tx.Session); err != nil {
		return err
	}
	for _, step := range steps {
		t := tasks[step.task]
		l.counts(t).Pending++
		l.foresee(t, step.channel)
		l.place(t, step.channel, step.owner, origin{queued: l.tx.NewID(), due: l.now})
	}
	return nil
}

func (l *ledger) mayFallBack(t *record, next channel.Name) bool {
	if t.canceledAt != 0 || t.message.ExpiresAt.Passed(l.now) {
		return false
	}
	if !t.message.Sensitive || (next == channel.Inbox && !t.message.Personal) {
		return true
	}
	_, err := l.texts.unfilled(t)
	if !errors.Is(err, errErased) {
		l.fail(err)
	}
	return err == nil
}

func (c chain) lastStep(t *record) (last int) {
	for _, target := range c {
		last = max(last, t.step(target.channel))
	}
	return last
}

// covers reports whether a target makes another channel needless: it got through, may
// have or may yet, was stopped, or gave way to an equal message.
func (t *storedTarget) covers() bool {
	return (t.state != Failed && t.state != Skipped) || t.doubt.DoubtAt != 0 || t.reason == reasonRepeated || t.reason == reasonDuplicate
}

// missed reports whether no target got through or still may, and the latest step
// ended in a way that another channel can make up for.
func (c chain) missed(t *record, last int, now store.Time) bool {
	var ended store.Time
	hope := false
	for _, target := range c {
		if target.covers() {
			return false
		}
		if t.step(target.channel) == last {
			hope, ended = hope || (target.reason != reasonInactive && target.reason != reasonExpired), max(ended, target.finishedAt)
		}
	}
	// A receipt can come days later.
	return hope && !ended.Add(interruptsFor).Passed(now)
}

// supersedeEarlier takes the steps that did not work out of a task's results, once a
// later one is being tried. Until then a failure stays open, so that it is not hidden
// behind a step that turns out to have nothing to send.
func (l *ledger) supersedeEarlier(t *record, targets chain, last int) {
	at := slices.IndexFunc(targets, func(target *storedTarget) bool {
		return t.step(target.channel) == last && (target.state == Failed || target.covers()) && (target.state != Pending || target.provider != "")
	})
	for _, target := range targets {
		if at >= 0 && t.step(target.channel) < last && !target.covers() {
			*l.counts(t).of(target.state)--
			l.supersede(target, targets[at].id)
		}
	}
}

// coveredBesides reports whether another channel has reached a target's addressee,
// may yet, or has taken the target's place.
func (c chain) coveredBesides(target *storedTarget) bool {
	return slices.ContainsFunc(c, func(other *storedTarget) bool {
		return other.channel != target.channel && (other.covers() || (other.state == Failed && target.supersededBy != 0))
	})
}
