package provider

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Pause is why a provider is not called.
type Pause string

// The pauses. A probe ends all but the manual one.
const (
	Outage  Pause = "outage"  // a run of calls has failed
	Blocked Pause = "blocked" // it refuses our credentials, settings or balance
	Manual  Pause = "manual"
)

// Pauses lists every pause.
func Pauses() []Pause { return []Pause{Outage, Blocked, Manual} }

// Probes come a second apart at first, and then ever more seldom.
const (
	maxProbeGap = 30 * time.Second
	// maxCostlyGap is for probes that each leave a message in doubt.
	maxCostlyGap = 15 * time.Minute
)

// State is what the cluster knows of a provider's health.
type State struct {
	Pause     Pause      `json:"pause,omitzero" doc:"Absent while it is in use"`
	Code      string     `json:"code,omitzero" doc:"Of the latest failure"`
	Message   string     `json:"message,omitzero"`
	PausedAt  store.Time `json:"paused_at,omitzero"`
	ProbeAt   store.Time `json:"probe_at,omitzero" doc:"When it is next tried"`
	HeldUntil store.Time `json:"held_until,omitzero" doc:"Until when it has asked to be left alone"`
	Probes    int        `json:"-"`
	// ByAlert says that only alerts have failed, which must not raise another.
	ByAlert bool `json:"-"`
}

func readStates(s *store.Session) (all []*Provider, err error) {
	const query = "SELECT name, version, pause, pause_code, pause_message, paused_at, probe_at, held_until, probes, by_alert FROM provider"
	err = s.Query(query, nil, func(row store.Row) error {
		p := new(Provider)
		st := &p.State
		all = append(all, p)
		return row.Scan(&p.Name, &p.Version, &st.Pause, &st.Code, &st.Message, &st.PausedAt, &st.ProbeAt, &st.HeldUntil, &st.Probes, &st.ByAlert)
	})
	return all, err
}

const healthy = "pause = '', pause_code = '', pause_message = '', paused_at = 0, by_alert = 0, probes = 0, probe_at = 0"

// Failure is a call that says that its provider cannot be used.
type Failure struct {
	channel.Verdict
	// Alert says that the call carried only alerts, and Costly that it left a
	// message in doubt for good.
	Alert, Costly bool
}

// update changes the state of the very version that was called: news of one that
// has been replaced since is out of date. It reports whether condition held.
func (p *Pool) update(provider *Provider, assignments, condition string, args ...any) (changed bool) {
	err := p.write(context.Background(), func(tx *store.Tx) error {
		n, err := tx.Exec("UPDATE provider SET "+assignments+" WHERE "+condition+" AND name = ? AND version = ?", append(args, provider.Name, provider.Version)...)
		changed = n == 1
		return err
	})
	if err != nil {
		p.log.Error("a provider's state could not be stored", "provider", provider.Name, "error", err)
	}
	return changed && err == nil
}

// Pause stops every node from calling a provider, but for probes.
func (p *Pool) Pause(provider *Provider, why Pause, f Failure) {
	now := p.db.Now()
	if p.update(provider, "pause = ?, pause_code = ?, pause_message = ?, paused_at = ?, probe_at = ?, by_alert = ?", "pause = ''",
		why, f.Code, f.Message, now, now.Add(max(time.Second, f.After)), f.Alert) {
		p.log.Warn("provider paused", "provider", provider.Name, "why", why, "code", f.Code, "message", f.Message)
	}
}

// TakeProbe reports whether this node is the one to make a probe that is due.
func (p *Pool) TakeProbe(provider *Provider) bool {
	// Should this node die, another probes when the calls would have ended.
	until := p.db.Now().Add(2*time.Duration(provider.Timeout) + time.Second)
	return p.update(provider, "probe_at = ?", "probe_at = ? AND pause = ?", until, provider.State.ProbeAt, provider.State.Pause)
}

// ReturnProbe gives back a probe that has shown nothing. The next comes soon.
func (p *Pool) ReturnProbe(provider *Provider) {
	p.update(provider, "probes = probes + 1, probe_at = ?", "pause = ?", p.db.Now().Add(time.Second), provider.State.Pause)
}

// ProbeFailed keeps a provider paused for longer.
func (p *Pool) ProbeFailed(provider *Provider, f Failure) {
	why, most := Outage, maxProbeGap
	if f.Class == channel.Blocked || provider.State.Pause == Blocked {
		why = Blocked
	}
	if f.Costly {
		most = maxCostlyGap
	}
	gap := max(f.After, min(time.Second<<min(provider.State.Probes, 20), most))
	p.update(provider, "pause = ?, pause_code = ?, pause_message = ?, probes = probes + 1, probe_at = ?, by_alert = by_alert AND ?", "pause = ?",
		why, f.Code, f.Message, p.db.Now().Add(gap), f.Alert, provider.State.Pause)
}

// Recovered ends a pause that was not asked for.
func (p *Pool) Recovered(provider *Provider) {
	if p.update(provider, healthy, "pause IN (?, ?)", Outage, Blocked) {
		p.log.Info("provider resumed", "provider", provider.Name)
	}
}

// Hold keeps every node from calling a provider that has asked for a rest.
func (p *Pool) Hold(provider *Provider, rest time.Duration) {
	// The clock is read in whole milliseconds.
	until := p.db.Now().Add(rest + time.Millisecond)
	p.update(provider, "held_until = ?", "held_until < ?", until, until)
}

// SetPaused pauses a provider until it is resumed, or resumes it whatever paused it.
func (p *Pool) SetPaused(ctx context.Context, who *auth.Caller, name string, paused bool, note audit.Note) (View, error) {
	if _, err := p.View(ctx, name); err != nil {
		return View{}, err
	}
	if err := note.Check(false); err != nil {
		return View{}, err
	}
	err := p.change(ctx, func(tx *store.Tx) error {
		action, err := "provider.resume", tx.Later("UPDATE provider SET "+healthy+", held_until = 0 WHERE name = ?", name)
		if paused && err == nil {
			action, err = "provider.pause", tx.Later("UPDATE provider SET pause = ?, pause_message = ?, paused_at = ? WHERE name = ?", Manual, note.Reason, tx.Now(), name)
		}
		if err != nil {
			return err
		}
		return audit.Add(tx, who, action, name, note, nil)
	})
	if err != nil {
		return View{}, err
	}
	return p.View(ctx, name)
}
