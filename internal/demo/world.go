package demo

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/alert"
	"github.com/notifyhub/notifyhub/internal/channel"
)

// world plays everything around the server: applications, ops, readers and providers.
type world struct {
	admin client
	// apps has a client for each application, by name.
	apps   map[string]client
	clock  *clock
	sims   *simulators
	alerts *alert.Alerts
	random *rand.Rand

	// present is when the demo was started. The history leads up to it.
	present time.Time
	events  []event
	// wakeups are the times at which held targets fall due, earliest first.
	wakeups []time.Time
	serial  int
}

type event struct {
	at     time.Time
	happen func()
}

func newWorld(admin client, clock *clock, sims *simulators, alerts *alert.Alerts) *world {
	return &world{
		admin: admin, apps: map[string]client{}, clock: clock, sims: sims, alerts: alerts,
		random: rand.New(rand.NewPCG(88, 7)), present: time.Now().In(channel.ChinaTime),
	}
}

// close spares the server's shutdown from waiting for connections that were never used.
func (w *world) close() {
	w.admin.http.CloseIdleConnections()
	http.DefaultClient.CloseIdleConnections() // the simulators' receipts
}

// seed sets the chain up, and plays its week.
func (w *world) seed() error {
	w.addApplications()
	w.addProviders()
	w.addDirectory()
	w.addRules()
	w.addTemplates()

	w.planSchedules()
	w.planTraffic()
	w.planCampaigns()
	w.planIncidents()
	w.planOpenFailures()
	w.planInboxes()
	w.planStory()

	slices.SortStableFunc(w.events, func(a, b event) int { return a.at.Compare(b.at) })
	for _, e := range w.events {
		w.advance(e.at)
		e.happen()
		w.settle()
	}
	w.advance(time.Now())
	w.judgeAlerts()
	return w.admin.err()
}

// at plans something for a time in the past week.
func (w *world) at(t time.Time, happen func()) { w.events = append(w.events, event{t, happen}) }

func (w *world) ago(d time.Duration) time.Time { return w.present.Add(-d) }

// on is a time of day, some days from today.
func (w *world) on(days, hour, minute int) time.Time {
	year, month, today := w.present.Date()
	return time.Date(year, month, today+days, hour, minute, 0, 0, channel.ChinaTime)
}

// advance moves the clock to t. It stops wherever targets fall due, so that none goes late.
func (w *world) advance(t time.Time) {
	for len(w.wakeups) > 0 && w.wakeups[0].Before(t) && w.admin.err() == nil {
		// One stop serves the retries that only jitter has spread.
		n, _ := slices.BinarySearchFunc(w.wakeups, w.wakeups[0].Add(2*time.Second), time.Time.Compare)
		w.clock.jumpTo(w.wakeups[n-1])
		w.settle()
	}
	w.clock.jumpTo(t)
}

// settle waits until nothing is due or in flight, since a jump of the clock would
// count as its delay, and then has the carriers report.
func (w *world) settle() {
	w.admin.until("the deliveries have settled", func() bool {
		// A target moves both ways between the two lists.
		return w.noneInFlight() && w.noneDue() && w.noneInFlight()
	})
	if due := w.sims.receipts(w.admin.url); len(due) > 0 {
		w.clock.jumpTo(w.clock.now().Add(carrierDelay))
		w.admin.check(post(w.admin.ctx, due))
	}
}

func (w *world) noneInFlight() bool {
	return len(ask[list[identified]](w.admin, "GET /v1/targets?status=processing&limit=1", nil).Items) == 0
}

// noneDue also notes when the waiting targets will be due.
func (w *world) noneDue() bool {
	type target struct {
		WaitingFor    string    `json:"waiting_for"`
		NextAttemptAt time.Time `json:"next_attempt_at"`
	}
	w.wakeups = nil
	for _, t := range ask[list[target]](w.admin, "GET /v1/targets?status=pending&limit=200", nil).Items {
		switch {
		case t.NextAttemptAt.After(w.clock.now()):
			w.wakeups = append(w.wakeups, t.NextAttemptAt)
		case t.WaitingFor != "provider":
			return false
		}
	}
	slices.SortFunc(w.wakeups, time.Time.Compare)
	return true
}

// judgeAlerts does at once what the server does every second, in which days pass here.
func (w *world) judgeAlerts() {
	w.settle()
	w.admin.check(w.alerts.Look(w.admin.ctx))
	w.settle()
}

// reader returns a client for a recipient's inbox.
func (w *world) reader(recipient string) client {
	type issued struct {
		Token string `json:"token"`
	}
	return w.admin.with(ask[issued](w.admin, "POST /v1/inbox-tokens", object{"recipient": recipient}).Token)
}

// readNewest has a recipient read what has just arrived.
func (w *world) readNewest(recipient string) {
	reader := w.reader(recipient)
	for _, item := range ask[list[identified]](reader, "GET /v1/inbox?limit=1", nil).Items {
		reader.do("POST /v1/inbox/"+item.ID+"/read", nil)
	}
}

func pick[T any](w *world, from []T) T { return from[w.random.IntN(len(from))] }
