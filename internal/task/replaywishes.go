package task

import (
	"cmp"
	"slices"

	"github.com/notifyhub/notifyhub/internal/rule"
)

// wanted returns the plans that the recipients' wishes allow. Caps and the window for
// repeats do not bind a replay, which a person has asked for.
func (p *planner) wanted(rules *rule.Rules, plans []replayPlan) ([]replayPlan, error) {
	var all []draft
	for _, plan := range plans {
		all = append(all, plan.drafts...)
	}
	book, err := rules.Read(p.s)
	if err != nil {
		return nil, err
	}
	wishes, err := loadWishes(p.s, book, all)
	if err != nil {
		return nil, err
	}
	kept := plans[:0]
	for _, plan := range plans {
		if !p.r.leaveOut(p.heed(wishes, &plan)) {
			kept = append(kept, plan)
		}
	}
	return kept, nil
}

func (p *planner) heed(wishes *rule.Wishes, plan *replayPlan) (why string) {
	t, c := plan.old.task, plan.old.channel
	plan.drafts = slices.DeleteFunc(plan.drafts, func(d draft) bool {
		if t.mutedBy(wishes, d) {
			why = reasonOptedOut
			return true
		} else if wishes.Suppressed(c, d.address) {
			why = reasonSuppressed
			return true
		}
		return false
	})
	if len(plan.drafts) == 0 {
		return why
	}
	for i := 0; c.Interrupts() && i < len(plan.drafts); i++ {
		plan.from.due = max(plan.from.due, quietUntil(wishes, t, plan.drafts[i].owner)(p.now))
	}
	if plan.from.due > p.now && t.message.ExpiresAt == 0 {
		plan.from.expires = t.expiry(c, plan.from.due)
	} else if plan.from.due > p.now && plan.from.expires.Passed(plan.from.due) {
		return reasonQuietHours
	}
	if key := plan.old.chain(); t.fallsBack() {
		if p.chosen[key] = cmp.Or(p.chosen[key], c); p.chosen[key] != c {
			return leftFallback
		}
	}
	return ""
}
