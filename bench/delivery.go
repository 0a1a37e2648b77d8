package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// provider is a simulator, with its channel and the number of messages that it has taken.
type provider struct {
	simulator.Provider
	channel string
	taken   func() int
}

func jpush() provider {
	sim := jpushsim.Start()
	sim.CountOnly()
	return provider{sim, "jpush", sim.Taken}
}

func tencentSMS() provider {
	sim := tencentsmssim.Start()
	return provider{sim, "sms", func() int { return len(sim.Messages()) }}
}

func webhook() provider {
	sim := webhooksim.Start()
	sim.CountOnly()
	return provider{sim, "webhook", sim.Taken}
}

// provide configures a provider with every default, and gives each recipient an address.
func (s *server) provide(p provider) error {
	return errors.Join(
		s.admin.Call("PUT /v1/providers/bench", testbed.Definition(p), nil),
		s.putProfiles(func(id int, profile testbed.Object) {
			profile["role"], profile["phone"] = "member", fmt.Sprintf("138%08d", id)
		}),
	)
}

// campaign sends to all recipients some times over, and returns the notifications' ids.
func (s *server) campaign(p provider, sends int, priority string) (ids []string, err error) {
	everybody := rand.Perm(recipients)
	for i := range everybody {
		everybody[i]++
	}
	return s.sendEach(sends, func(int) testbed.Object {
		return testbed.Object{
			"to": testbed.Object{"recipients": everybody}, "channels": []string{p.channel}, "priority": priority, "options": p.Options("bench", "PO-20270102"),
		}
	})
}

// deliver times sends of 100,000, from the first request until every target has its result.
func deliver(start func() provider) func(*server) (figure, error) {
	const sends = 2
	return func(s *server) (figure, error) {
		p := start()
		defer p.Close()
		if err := s.provide(p); err != nil {
			return figure{}, err
		}
		began := time.Now()
		ids, err := s.campaign(p, sends, "normal")
		if err = errors.Join(err, s.awaitSucceeded(ids)); err != nil {
			return figure{}, err
		}
		const targets = sends * recipients
		rate := targets / time.Since(began).Seconds()
		if p.taken() != targets {
			return figure{}, fmt.Errorf("the provider took %d messages for %d targets", p.taken(), targets)
		}
		memory, err := s.peakMemory()
		return figure{rate: rate, memory: memory}, errors.Join(err, s.verifyRows(map[string]int{
			"notification_target WHERE status = 'succeeded'": targets, "notification_attempt": targets, "notification_delivery": 0,
		}))
	}
}

// overtake times high sends from their first byte until they are at the provider:
// while 1,000,000 bulk targets for it are being made, and after.
func overtake(s *server) (figure, error) {
	const sends = 10
	sim, arrived := webhooksim.Start(), make(chan time.Time, 1)
	defer sim.Close()
	sim.CountOnly()
	sim.SetHook(func(m simulator.Message) (int, http.Header) {
		if m.Text == "code" {
			arrived <- time.Now()
		}
		return 0, nil
	})
	p := provider{sim, "webhook", sim.Taken}
	if err := s.provide(p); err != nil {
		return figure{}, err
	}
	if _, err := s.campaign(p, sends, "bulk"); err != nil {
		return figure{}, err
	}
	var t timings
	timed := t.until(arrived, func(c *conn) error {
		request := `{"to":{"recipients":["` + randomRecipient() + `"]},"channels":["webhook"],"priority":"high","title":"code"}`
		_, err := c.do("POST /v1/notifications", bearer(s.sender)+"Idempotency-Key: "+randomKey()+"\r\n", []byte(request))
		return err
	})
	send := func(c *conn) error {
		time.Sleep(rand.N(20 * time.Millisecond)) // or each would meet the engine in the same phase
		return timed(c)
	}
	for expanding := true; ; {
		if _, err := load(s.node.URL, 1, *duration/2, send); err != nil {
			return figure{}, err
		}
		if !expanding {
			break
		}
		idle, err := s.hasMetric("notifyhub_jobs 0")
		if expanding = !idle; err != nil {
			return figure{}, err
		}
	}
	if sim.Taken() >= sends*recipients {
		return figure{}, errors.New("the bulk targets ran out before the measurement ended")
	}
	return t.delays(), nil
}
