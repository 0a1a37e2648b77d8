package task

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// reference is a provider's name for a message. Two recipients with one number can share it.
type reference struct{ provider, name string }

// A receipt may come before the result of its call.
//
// If it names the target, it waits in notification_early. Both sides write while they
// hold the target's lock, so whichever comes second sees the other.
//
// If it names a reference, each side writes its half of one row of
// notification_receipt and then reads the row, to the same effect.

// receiptsAwaited is the calls' results that receipts may follow, or have gone before.
type receiptsAwaited struct {
	targets []store.ID
	// references holds the ids of each one's targets, with a blank after each.
	references map[reference]string
}

func (a *receiptsAwaited) add(p *provider.Provider, target store.ID, v *channel.Verdict) {
	_, receives := p.Sender.(channel.Receiver)
	switch {
	case receives && !p.Traits.ByReference:
		a.targets = append(a.targets, target)
	case receives && v.Class == channel.Accepted && v.Reference != "":
		if a.references == nil {
			a.references = map[reference]string{}
		}
		a.references[reference{p.Name, v.Reference}] += target.String() + " "
	}
}

// applyEarly stores references, and applies the receipts that were waiting, along with other reports.
func (e *Engine) applyEarly(tx *store.Tx, awaited receiptsAwaited, reports []report) error {
	var taken []store.ID
	err := store.QueryIn(&tx.Session, "SELECT target_id, provider, report FROM notification_early WHERE target_id IN ", awaited.targets, "", func(row store.Row) error {
		var r report
		var text []byte
		err := fault.First(row.Scan(&r.target, &r.provider, &text), json.Unmarshal(text, &r))
		reports, taken = append(reports, r), append(taken, r.target)
		return err
	})
	rows := store.NewRows("notification_receipt", "provider", "reference", "targets", "created_at").OrSet("provider, reference", "targets")
	names, now := map[string][]string{}, int64(tx.Now())
	// In order, they are quick to insert and are locked as receipts lock them.
	for _, r := range slices.SortedFunc(maps.Keys(awaited.references), func(a, b reference) int { return cmp.Compare(a.name, b.name) }) {
		rows.Add(r.provider, r.name, awaited.references[r], now)
		names[r.provider] = append(names[r.provider], r.name)
	}
	err = fault.First(err, laterIn(tx, "DELETE FROM notification_early WHERE target_id IN ", taken), tx.Insert(rows))
	for provider, names := range names {
		err = fault.First(err, matchReceipts(tx, provider, names, &reports))
	}
	if err != nil {
		return err
	}
	return e.amend(tx, reports)
}

// matchReceipts appends the stored receipts, among some references, whose targets are known.
func matchReceipts(tx *store.Tx, provider string, references []string, found *[]report) error {
	for references := range slices.Chunk(references, store.MaxIn) {
		list, args := store.In([]any{provider}, references)
		err := tx.Query("SELECT targets, report FROM notification_receipt WHERE targets <> '' AND report <> '' AND provider = ? AND reference IN "+list,
			args, func(row store.Row) error {
				r := report{provider: provider}
				var targets string
				var text []byte
				if err := row.Scan(&targets, &text); err != nil {
					return err
				}
				err := json.Unmarshal(text, &r)
				for id := range strings.FieldsSeq(targets) {
					r.target, _ = store.ParseID(id)
					*found = append(*found, r)
				}
				return err
			})
		if err != nil {
			return err
		}
	}
	return nil
}

// Receiver returns the provider that takes callbacks under a name.
func (e *Engine) Receiver(ctx context.Context, name string) (*provider.Provider, error) {
	set, err := e.providers.Fresh(ctx)
	if p := set.Get(name); p != nil {
		if _, receives := p.Sender.(channel.Receiver); receives {
			return p, err
		}
	}
	return nil, fault.First(err, strangerAtReceipts)
}

// A stranger learns nothing of which providers there are.
var strangerAtReceipts = fault.New(fault.Unauthenticated, "invalid_token",
	"this is not a provider's receipt URL, or the callback does not match the provider's receipt_token, or its token and encoding_aes_key in safe mode")

// Receive takes a Receiver's callback, and returns the reply once it is stored.
func (e *Engine) Receive(ctx context.Context, p *provider.Provider, callback channel.Callback) (channel.Reply, error) {
	receiver, _ := p.Sender.(channel.Receiver)
	received, reply, err := receiver.Receive(callback)
	if fault.Is(err, fault.Unauthenticated) {
		return reply, strangerAtReceipts
	}
	for received := range slices.Chunk(received, maxSettle) {
		if err == nil {
			err = e.db.Write(ctx, func(tx *store.Tx) error { return e.receive(tx, p, received) })
		}
	}
	if err == nil {
		e.metrics.receipts.WithLabelValues(p.Name).Add(float64(len(received)))
	}
	return reply, err
}

func (e *Engine) receive(tx *store.Tx, p *provider.Provider, received []channel.Report) error {
	var reports []report
	byReference := map[string]report{}
	for _, r := range received {
		if clean := newReport(p, r); r.ID != 0 {
			reports = append(reports, clean)
		} else if name := channel.Cut(r.Reference, provider.MaxReference); name != "" && clean.outranks(byReference[name]) {
			byReference[name] = clean
		}
	}
	rows := store.NewRows("notification_receipt", "provider", "reference", "report", "created_at").OrSet("provider, reference", "report")
	names := slices.Sorted(maps.Keys(byReference))
	for _, name := range names {
		text, err := json.Marshal(byReference[name])
		if err != nil {
			return err
		}
		rows.Add(p.Name, name, string(text), tx.Now())
	}
	if err := fault.First(tx.Insert(rows), matchReceipts(tx, p.Name, names, &reports)); err != nil {
		return err
	}
	return e.amend(tx, reports)
}
