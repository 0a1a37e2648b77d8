package alert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/task"
)

// rateSpan is the minutes over which the failure rate is taken.
const rateSpan = 5 * time.Minute

// The kinds of alert, and their titles.
const (
	paused      = "provider_paused"
	failureRate = "failure_rate"
	backlog     = "backlog"
	stuck       = "stuck"
	runFailed   = "schedule_failed"
)

var titles = map[string]string{
	paused: "服务商已暂停 Provider paused", failureRate: "失败率过高 Many failures", backlog: "消息积压 Backlog", stuck: "任务停滞 Stuck work",
	runFailed: "定时发送失败 Schedule failed",
}

// sightings is the conditions that hold now, by key.
type sightings map[string]*Alert

func (s sightings) add(kind, subject string, severity Severity, format string, args ...any) {
	alert := &Alert{Kind: kind, Subject: subject, Severity: severity, Summary: fmt.Sprintf(format, args...)}
	s[alert.key()] = alert
}

// conditions leaves out what alerts themselves have caused. With an error, it
// returns those that it could judge.
func (a *Alerts) conditions(ctx context.Context, settings Settings) (sightings, error) {
	seen := sightings{}
	backlogs, err := a.tasks.Backlogs(ctx)
	a.pauses(backlogs, seen)
	seen.backlogs(backlogs, settings)
	return seen, fault.First(err, a.failures(ctx, settings, seen), a.stuckWork(ctx, settings, seen), a.runs(ctx, settings, seen))
}

func (a *Alerts) pauses(backlogs []task.Backlog, seen sightings) {
	for _, p := range a.providers.Current().All() {
		holdsOthers := slices.ContainsFunc(backlogs, func(b task.Backlog) bool { return b.Provider == p.Name && b.Age > 0 })
		if state := p.State; state.Pause != "" && state.Pause != provider.Manual && (holdsOthers || !state.ByAlert) {
			cause, _ := p.Explain(state.Code)
			seen.add(paused, p.Name, Critical, "%[1]s 已暂停（%[2]s）。%[3]s%[4]s\n%[1]s is paused (%[2]s). %[5]s %[6]s",
				p.Name, state.Code, cause.ZH.Meaning, cause.ZH.Remedy, cause.EN.Meaning, cause.EN.Remedy)
		}
	}
}

func (a *Alerts) failures(ctx context.Context, settings Settings, seen sightings) error {
	totals, err := a.tasks.Totals(ctx, a.db.Now().Add(-rateSpan), 0)
	bad, all := map[string]int{}, map[string]int{}
	for _, t := range totals {
		switch task.State(t.Outcome) {
		case task.Failed, task.Unknown:
			bad[t.Channel] += t.Total
			all[t.Channel] += t.Total
		case task.Succeeded:
			all[t.Channel] += t.Total
		default:
		}
	}
	for c, n := range bad {
		if c != task.AlertChannel && n >= settings.MinFailures && 100*n >= settings.FailurePercent*all[c] {
			seen.add(failureRate, c, Warning, "%[1]s 渠道最近 5 分钟的 %[3]d 条消息中有 %[2]d 条失败或结果未知。\n"+
				"%[2]d of the last 5 minutes' %[3]d messages on %[1]s failed or are unknown.", c, n, all[c])
		}
	}
	return err
}

func (s sightings) backlogs(backlogs []task.Backlog, settings Settings) {
	for _, b := range backlogs {
		if b.Age >= time.Duration(settings.BacklogAge) {
			s.add(backlog, b.Provider, Warning, "%[1]s 最早的一条消息已等待 %[2]s。\nThe oldest message for %[1]s has waited %[2]s.",
				b.Provider, input.Duration(b.Age.Round(time.Second)))
		}
	}
}

func (a *Alerts) stuckWork(ctx context.Context, settings Settings, seen sightings) error {
	work, err := a.tasks.Stuck(ctx, time.Duration(settings.StuckAfter))
	for kind, n := range map[string]int{"scheduled": work.Scheduled, "processing": work.Processing, "job": work.Jobs} {
		seen.stuck(kind, n)
	}
	return err
}

func (s sightings) stuck(kind string, n int) {
	if n > 0 {
		s.add(stuck, kind, Critical, "有 %[2]d 项 %[1]s 工作停滞，请查看节点日志。\n%[2]d pieces of %[1]s work are stuck; look in the nodes' logs.", kind, n)
	}
}

func (a *Alerts) runs(ctx context.Context, settings Settings, seen sightings) error {
	trouble, err := a.schedules.Trouble(ctx, time.Duration(settings.StuckAfter))
	if seen.stuck("schedule", trouble.Overdue); trouble.Failing > 0 {
		seen.add(runFailed, "runs", Warning, "最近 1 小时内至少有 %[1]d 个定时任务或提醒发送失败。\n"+
			"At least %[1]d schedules or reminders have failed in the last hour.", trouble.Failing)
	}
	return err
}
