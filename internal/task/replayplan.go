package task

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Why a target is left out of a replay, besides the reasons that targets have.
const (
	leftNotFound   = "not_found"
	leftReplayed   = "already_replayed"
	leftInProgress = "in_progress"
	leftRecalled   = "recalled"
	leftDismissed  = "dismissed"
	leftFallback   = "fallback"
	leftInDigest   = "in_digest"
	leftOvertaken  = "overtaken"
)

// replayPlan is the new targets that take the place of one.
type replayPlan struct {
	old    *storedTarget
	via    route
	from   origin
	drafts []draft
}

// planner judges targets for a replay. A dry run and the replay itself use the same one.
type planner struct {
	s         *store.Session
	r         *replayRecord
	now       store.Time
	providers *provider.Set
	people    roster
	// taken keeps two targets from being replayed to one new address.
	taken map[takenAddress]bool
	// chains and chosen keep somebody from being reached on two channels that stand in for each other.
	chains map[chainKey]chain
	chosen map[chainKey]channel.Name
	err    error
}

type takenAddress struct {
	placement
	address string
}

// plan returns how to replay those of the targets that can be, and counts the others in r.
func (e *Engine) plan(s *store.Session, r *replayRecord, ids []store.ID, locking string) (plans []replayPlan, err error) {
	targets, err := loadTargets(s, ids, locking)
	if err == nil && locking != "" {
		err = lockTasksOf(s, targets, locking)
	}
	if err != nil {
		return nil, err
	}
	if targets = visibleTo(r.Application, targets); len(targets) < len(ids) {
		r.LeftOut[leftNotFound] += len(ids) - len(targets)
	}
	p := &planner{s: s, r: r, now: s.Now(), providers: e.providers.Current(), taken: map[takenAddress]bool{}, chosen: map[chainKey]channel.Name{}}
	var links []link
	for _, t := range targets {
		if t.task.fallsBack() {
			links = append(links, link{t.chain(), t.owner})
		}
	}
	if p.chains, err = loadChains(s, links); err != nil {
		return nil, err
	}
	targets = slices.DeleteFunc(targets, func(t *storedTarget) bool { return r.leaveOut(p.barred(t)) })
	for _, t := range targets {
		p.people.expect(t.task, t.addressee())
	}
	p.err = p.people.load(s)
	// Few messages are held at a time, since each may be large.
	for targets := range slices.Chunk(targets, 64) {
		x := &texts{e: e, s: s}
		for _, t := range targets {
			x.expect(t.task, t.owner)
		}
		for _, t := range targets {
			if plan, why := p.plan(x, t); !r.leaveOut(why) {
				plans = append(plans, plan)
			}
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.wanted(e.rules, plans)
}

// lockTasksOf reads the targets' tasks again under a lock, which keeps them from
// being recalled, and their messages from being erased.
func lockTasksOf(s *store.Session, targets []*storedTarget, locking string) error {
	tasks, err := loadTasks(s, targets, func(t *storedTarget) store.ID { return t.taskID }, " ORDER BY id"+locking)
	for _, t := range targets {
		t.task = tasks[t.taskID]
	}
	return err
}

func (r *replayRecord) leaveOut(why string) bool {
	if why != "" {
		r.LeftOut[why]++
	}
	return why != ""
}

func (t *storedTarget) chain() chainKey { return chainKey{t.taskID, t.addressee()} }

// expiry is when a finished target is too old to replay.
func (t *storedTarget) expiry() store.Time { return t.task.expiry(t.channel, t.due) }

// needsDigest reports whether a target is an event that says nothing by itself.
func (t *storedTarget) needsDigest() bool {
	return t.task.message.Digest != nil && t.task.message.Digest.Template != ""
}

// barred says why a target is not replayed, by its own row and its task's.
func (p *planner) barred(t *storedTarget) (why string) {
	switch cause := explain(p.providers, t.provider, t.reason); {
	case t.state == Succeeded || t.state == Canceled:
		return string(t.state)
	case p.chains[t.chain()].coveredBesides(t):
		return leftFallback
	case t.supersededBy != 0:
		return leftReplayed
	case t.state == Pending:
		return leftInProgress
	case t.task.recalledAt != 0:
		return leftRecalled
	case t.task.resolvedAt != 0:
		return reasonResolved
	case t.task.canceledAt != 0:
		return string(Canceled)
	case t.reason == reasonDuplicate || t.reason == reasonAlreadyRead || t.reason == reasonLeftStation:
		return t.reason
	case cause != nil && cause.OptOut:
		return reasonOptedOut
	case t.dismissedAt != 0 && !p.r.Named:
		return leftDismissed
	case t.state == Unknown && !p.r.IncludeUnknown:
		return string(Unknown)
	case t.digest != 0:
		p.r.digests = append(p.r.digests, t.digest)
		return leftInDigest
	case t.expiry().Passed(p.now) && (!p.r.IncludeExpired || t.channel == channel.Inbox):
		return reasonExpired
	}
	return ""
}

// message returns what a target would say now, or why it cannot be made.
func (p *planner) message(x *texts, t *storedTarget) (m *channel.Message, why string) {
	if t.channel == channel.Inbox && !t.task.message.Personal {
		return nil, ""
	}
	m, err := x.message(t.task, t.channel, t.owner)
	if f := invalid(err); f != nil {
		return nil, renderReason(f)
	} else if err != nil {
		p.err = err
		return nil, reasonRenderFailed
	}
	return m, ""
}

func (p *planner) plan(x *texts, t *storedTarget) (plan replayPlan, why string) {
	plan = replayPlan{old: t, from: origin{replayOf: t.id, due: t.due, expires: t.expiry()}}
	if plan.from.expires.Passed(p.now) {
		plan.from.expires = p.now.Add(interruptsFor)
	}
	m, why := p.message(x, t)
	if why != "" {
		return plan, why
	}
	var through *provider.Provider
	if t.needsDigest() {
		plan.via = t.task.message.Routes[t.channel]
	} else if t.channel != channel.Inbox {
		if through = p.provider(t, m); through == nil {
			return plan, reasonNoProvider
		}
		plan.via = route{Provider: through.Name, Group: through.Group, Addressing: through.Traits.Addressing}
		plan.from.progress.Pinned = p.r.Provider != ""
		if t.task.message.OrderingKey != "" && p.overtaken(t) {
			return plan, leftOvertaken
		}
	}
	if plan.drafts, why = p.drafts(t, plan.via); why != "" || t.doubt.DoubtAt == 0 {
		return plan, why
	}
	// It may have been sent. Under its old identity, a repeat is dropped.
	if through != nil && plan.drafts[0].address == t.address && t.doubt.repeatable(through, p.now) &&
		(through.Name == t.provider || through.Traits.Repeatable == channel.Forever) {
		plan.from.progress.identity = t.doubt
	} else if !p.r.IncludeUnknown {
		return plan, string(Unknown)
	}
	return plan, ""
}

func (p *planner) overtaken(t *storedTarget) bool {
	is, err := overtaken(p.s, t)
	if err != nil {
		p.err = err
	}
	return is
}

// provider returns the provider that a replay goes to first, or nil.
func (p *planner) provider(t *storedTarget, m *channel.Message) *provider.Provider {
	was := t.task.message.Routes[t.channel]
	if t.task.application == statusEvents {
		if hook := p.providers.Get(was.Provider); hook != nil && hook.StatusOf != "" && hook.Sender != nil {
			return hook
		}
		return nil
	}
	names := []string{was.Provider, was.Group}
	if p.r.Provider != "" {
		names = []string{p.r.Provider}
	} else if t.doubt.DoubtAt != 0 {
		names = slices.Insert(names, 0, t.provider)
	}
	for _, name := range names {
		// A message for one person must not go to a group chat, nor the other way round.
		if chosen, err := p.providers.Choose(t.channel, name, m, ""); name != "" && err == nil && chosen.Traits.Addressing == was.Addressing {
			return chosen
		}
	}
	return nil
}

// drafts reads a target's address again. If it is gone, the replay goes to one for
// which the task has no target yet.
func (p *planner) drafts(t *storedTarget, via route) (found []draft, why string) {
	current := p.people.resolve(nil, t.channel, via, t.addressee())
	if t.station != "" && via.Addressing == channel.ByAccount {
		// The station's other accounts have had their own.
		current = slices.DeleteFunc(current, func(d draft) bool { return d.owner != t.owner })
	}
	why = reasonNoAddress
	for _, d := range current {
		if d.state != Pending {
			why = d.reason
		} else if d.owner == t.owner && d.address == t.address {
			return []draft{d}, ""
		}
	}
	for _, d := range current {
		// One address gives way to one other; having had none, to all.
		if d.state != Pending || (t.address != "" && len(found) == 1) {
			continue
		}
		covered, err := addressesOf(p.s, t.taskID, t.channel, d.owner, t.id)
		if err != nil {
			p.err = err
		}
		key := takenAddress{placement{t.taskID, t.channel, d.owner}, d.address}
		if why = reasonDuplicate; !covered[d.address] && !p.taken[key] {
			found, p.taken[key] = append(found, d), true
		}
	}
	if len(found) > 0 {
		return found, ""
	}
	return nil, why
}
