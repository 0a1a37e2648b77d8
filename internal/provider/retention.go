package provider

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Retention forgets the sends to an address that has had none for longer than any limit spans.
func Retention() []retention.Pass {
	return []retention.Pass{{Every: 24 * time.Hour, Start: func(now store.Time) retention.Step {
		recent := func(b burst) bool { return b.At >= retention.Month.Cutoff(now) }
		return retention.Rows{
			Table: "provider_pace", Key: []string{"provider", "address"}, Whole: true, Column: "sends",
			Judge: func(text []byte) (bool, error) {
				var windows []window
				err := json.Unmarshal(text, &windows)
				return !slices.ContainsFunc(slices.Concat(windows...), recent), err
			},
		}.Walk()
	}}}
}
