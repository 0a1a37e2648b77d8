package channel

import (
	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Envelope returns the JSON that a program receives, by webhook or from a queue.
func (d Delivery) Envelope() ([]byte, error) {
	m := d.Message
	envelope := struct {
		ID           store.ID     `json:"id"`
		Notification store.ID     `json:"notification,omitzero"`
		Recipient    string       `json:"recipient"`
		Station      string       `json:"station,omitzero"`
		Title        string       `json:"title"`
		Body         string       `json:"body"`
		Format       string       `json:"format,omitzero"`
		URL          string       `json:"url,omitzero"`
		Topic        string       `json:"topic,omitzero"`
		BusinessKey  string       `json:"business_key,omitzero"`
		Data         input.Object `json:"data"`
		Attachments  []Attachment `json:"attachments,omitempty"`
	}{d.ID, m.Notification, d.Recipient, d.Station, m.Title, m.Body, m.Format, m.URL, m.Topic, m.BusinessKey, m.Data, m.Attachments}
	return json.Marshal(&envelope)
}
