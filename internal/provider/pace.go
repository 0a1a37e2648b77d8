package provider

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Pace enforces a provider's limits per address. It counts in the database, within
// the claim, because a limit that lapsed with Redis would lose messages silently.
type Pace struct {
	tx       *store.Tx
	provider *Provider
	sends    map[string][]window // by address, a window for each limit
}

// window is an address's recent sends, oldest first.
type window []burst

// burst is some sends that were close together. They all count as late as the last.
type burst struct {
	At    store.Time `json:"at"`
	Count int        `json:"count"`
}

// Pace locks the counts of some addresses until tx ends. It returns nil, which
// allows everything, if the provider has no limits.
func (p *Provider) Pace(tx *store.Tx, addresses []string) (*Pace, error) {
	if len(p.Traits.Limits) == 0 || len(addresses) == 0 {
		return nil, nil //nolint:nilnil // A nil Pace works.
	}
	pace := &Pace{tx: tx, provider: p, sends: map[string][]window{}}
	for _, address := range addresses {
		pace.sends[fold(address)] = make([]window, len(p.Traits.Limits))
	}
	if err := pace.write(pace.rows().OrKeep("provider", "address")); err != nil {
		return nil, err
	}
	list, args := store.In([]any{p.Name}, slices.Collect(maps.Keys(pace.sends)))
	return pace, tx.Query("SELECT address, sends FROM provider_pace WHERE provider = ? AND address IN "+list+tx.ForUpdate(), args, func(row store.Row) error {
		var address string
		var text []byte
		var windows []window
		if err := row.Scan(&address, &text); err != nil {
			return err
		}
		err := json.Unmarshal(text, &windows)
		copy(pace.sends[address], windows)
		return err
	})
}

// fold counts together the ids that WeCom takes for one.
func fold(address string) string { return channel.Cut(strings.ToLower(address), 255) }

// Take counts one send to an address. If there is no room it counts nothing, and
// returns when there will be.
func (p *Pace) Take(address string, now store.Time) (wait store.Time) {
	if p == nil {
		return 0
	}
	windows := p.sends[fold(address)]
	for i, limit := range p.provider.Traits.Limits {
		// The provider counts a send when it arrives, which is up to a timeout later.
		span := limit.Per + time.Duration(p.provider.Timeout) + time.Second
		windows[i] = slices.DeleteFunc(windows[i], func(b burst) bool { return b.At.Add(span) <= now })
		count := 0
		for _, b := range windows[i] {
			count += b.Count
		}
		if count >= limit.Count {
			wait = max(wait, windows[i][0].At.Add(span))
		}
	}
	if wait != 0 {
		return wait
	}
	for i, limit := range p.provider.Traits.Limits {
		grain := max(1, store.Time(limit.Per.Milliseconds()/60))
		if last := len(windows[i]) - 1; last >= 0 && windows[i][last].At/grain >= now/grain {
			windows[i][last] = burst{At: max(now, windows[i][last].At), Count: windows[i][last].Count + 1}
		} else {
			windows[i] = append(windows[i], burst{At: now, Count: 1})
		}
	}
	return 0
}

// Flush stores the counts.
func (p *Pace) Flush() error {
	if p == nil {
		return nil
	}
	return p.write(p.rows().OrSet("provider, address", "sends"))
}

func (*Pace) rows() *store.Rows {
	return store.NewRows("provider_pace", "provider", "address", "sends")
}

// write goes in order of address, as every node locks them.
func (p *Pace) write(rows *store.Rows) error {
	for _, address := range slices.Sorted(maps.Keys(p.sends)) {
		text, err := json.Marshal(p.sends[address])
		if err != nil {
			return err
		}
		rows.Add(p.provider.Name, address, string(text))
	}
	return p.tx.Insert(rows)
}
