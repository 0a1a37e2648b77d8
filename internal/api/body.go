package api

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// body is a JSON request body of type T. It keeps its own decoding error for the
// handler, because huma would reduce that to text and lose the field's name.
type body[T any] struct {
	value T
	err   error
}

type decoder interface{ decode(data []byte) }

func (b *body[T]) decode(data []byte) { b.err = input.Decode(data, &b.value) }

// with answers with what f makes of a body, unless that could not be decoded.
func with[T, R any](b body[T], f func(T) (R, error)) (*reply[R], error) {
	if b.err != nil {
		return nil, b.err
	}
	return answer(f(b.value))
}

// withOptional gives f the zero value for a body that is absent.
func withOptional[T, R any](b *body[T], f func(T) (R, error)) (*reply[R], error) {
	return with(*cmp.Or(b, new(body[T])), f)
}

// Schema implements huma.SchemaProvider.
func (body[T]) Schema(r huma.Registry) *huma.Schema { return r.Schema(reflect.TypeFor[T](), true, "") }

var jsonFormat = huma.Format{Marshal: writeJSON, Unmarshal: readJSON}

func readJSON(data []byte, v any) error {
	if target := reflect.ValueOf(v).Elem(); target.Kind() == reflect.Pointer { // an optional body
		target.Set(reflect.New(target.Type().Elem()))
		v = target.Interface()
	}
	d, ok := v.(decoder)
	if !ok {
		return errors.New("a request body must be declared as body[T]")
	}
	d.decode(data)
	return nil
}

func writeJSON(w io.Writer, v any) error {
	data, err := json.Marshal(v)
	if m, toViewer := w.(masked); toViewer && err == nil {
		data, err = m.maskPhones(data)
	}
	if err != nil {
		return err
	}
	if response, ok := w.(http.ResponseWriter); ok {
		// Chunked, a long answer would take one more write.
		response.Header().Set("Content-Length", strconv.Itoa(len(data)+1))
	}
	_, err = w.Write(append(data, '\n'))
	return err
}

// maxBatch is the most items in one batch call.
const maxBatch = 1000

// Batch is a list of items that are decoded, and refused, one by one.
type Batch[T any] struct {
	Items batchItems[T] `json:"items"`
}

type batchItems[T any] struct{ list []*body[T] }

// UnmarshalJSONFrom keeps each item's error with the item.
func (b *batchItems[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return input.ReadList(dec, maxBatch, func() error {
		data, err := dec.ReadValue()
		if err == nil {
			item := new(body[T])
			item.decode(data)
			b.list = append(b.list, item)
		}
		return err
	})
}

// Schema implements huma.SchemaProvider.
func (batchItems[T]) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: body[T]{}.Schema(r), MinItems: new(1), MaxItems: new(maxBatch)}
}

// batchItemsOf returns a batch's items, or what is wrong with it as a whole.
func batchItemsOf[T any](b body[Batch[T]]) ([]*body[T], error) {
	items := b.value.Items.list
	if b.err == nil && len(items) == 0 {
		return nil, fault.Field("items", "required", "needs at least one entry")
	}
	return items, fault.First(b.err, input.Count("items", len(items), maxBatch))
}

// decoded returns the items that could be decoded, and their places in the batch.
func decoded[T any](items []*body[T]) (values []*T, places []int) {
	for i, item := range items {
		if item.err == nil {
			values, places = append(values, &item.value), append(places, i)
		}
	}
	return values, places
}

// writeBatch gives write the items that could be decoded, and returns all items, each
// with its fault if it has one.
func writeBatch[T any](b body[Batch[T]], write func([]*T) ([]error, error)) ([]*body[T], error) {
	items, err := batchItemsOf(b)
	if err != nil {
		return nil, err
	}
	entries, places := decoded(items)
	faults, err := write(entries)
	for i, f := range faults {
		items[places[i]].err = f
	}
	return items, err
}

// BatchReply has a result for each item of a batch, in its order.
type BatchReply[R any] struct {
	Items   []R `json:"items"`
	Refused int `json:"refused" doc:"How many items have an error"`
}

// batchReply makes each item's result, given its place and its problem if it has one.
func batchReply[T, R any](a *API, items []*body[T], result func(i int, problem *Problem) R) (*reply[BatchReply[R]], error) {
	out := BatchReply[R]{Items: make([]R, len(items))}
	for i, item := range items {
		var problem *Problem
		if item.err != nil {
			problem = a.problem(item.err)
			out.Refused++
		}
		out.Items[i] = result(i, problem)
	}
	return answer(out, nil)
}
