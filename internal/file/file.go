// Package file keeps uploaded files, encrypted, in the database, where every node
// finds them. A file never changes.
package file

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// MaxSize is WeCom's limit, the highest that a provider states.
	MaxSize = 20 << 20
	// partSize keeps each row far below what a MySQL server takes in one packet.
	partSize = 512 << 10
	// cacheBytes lets a campaign read its attachments once.
	cacheBytes = 32 << 20
)

// Files stores and reads files.
type Files struct {
	db       *store.DB
	box      *secret.Box
	contents *otter.Cache[store.ID, []byte]
}

// New returns the file store.
func New(db *store.DB, box *secret.Box) *Files {
	return &Files{db: db, box: box, contents: otter.Must(&otter.Options[store.ID, []byte]{
		MaximumWeight: cacheBytes,
		Weigher:       func(_ store.ID, content []byte) uint32 { return uint32(len(content)) }, //nolint:gosec // At most MaxSize.
	})}
}

// Put stores an application's file of up to MaxSize. An empty contentType is worked out.
func (f *Files) Put(ctx context.Context, application int64, name, contentType string, content []byte) (channel.Attachment, error) {
	// Some browsers send the whole Windows path.
	name = strings.TrimSpace(name[strings.LastIndexAny(name, `/\`)+1:])
	if err := input.RequiredKey("name", name); err != nil {
		return channel.Attachment{}, err
	}
	if len(content) == 0 {
		return channel.Attachment{}, fault.Field("file", "required", "is empty")
	}
	stored := channel.Attachment{Name: name, ContentType: typeOf(name, contentType, content), Size: len(content)}
	err := f.db.Write(ctx, func(tx *store.Tx) error {
		stored.ID = tx.NewID()
		err := tx.Insert(store.NewRows("file", "id", "application_id", "name", "content_type", "size").
			Add(stored.ID, application, stored.Name, stored.ContentType, stored.Size))
		for i, part := range slices.Collect(slices.Chunk(content, partSize)) {
			if err == nil {
				err = tx.Insert(store.NewRows("file_part", "file_id", "part", "content").Add(stored.ID, i, f.box.Seal(part, label(stored.ID, i))))
			}
		}
		return err
	})
	return stored, err
}

func label(id store.ID, part int) string { return fmt.Sprintf("file %s part %d", id, part) }

// typeOf passes over the types that tools state when they know none.
func typeOf(name, stated string, content []byte) string {
	for _, candidate := range []string{stated, mime.TypeByExtension(path.Ext(name)), http.DetectContentType(content)} {
		kind, _, err := mime.ParseMediaType(candidate)
		if err == nil && strings.Contains(kind, "/") && len(kind) <= input.MaxKey &&
			kind != "application/octet-stream" && kind != "application/x-www-form-urlencoded" {
			return kind
		}
	}
	return "application/octet-stream"
}

// Describe returns one of an application's files. Another's is reported as missing.
func (f *Files) Describe(ctx context.Context, application int64, id store.ID) (channel.Attachment, error) {
	a := channel.Attachment{ID: id}
	err := f.db.Read(ctx, func(s *store.Session) error {
		const query = "SELECT name, content_type, size FROM file WHERE id = ? AND application_id = ?"
		if found, err := s.Get(query, []any{id, application}, &a.Name, &a.ContentType, &a.Size); !found {
			return fault.First(err, fault.Missing("file"))
		}
		return nil
	})
	return a, err
}

// Content implements channel.Files. The result is shared, and read-only.
func (f *Files) Content(ctx context.Context, id store.ID) (content []byte, err error) {
	// Another node may have deleted what this one remembers.
	var size int
	err = f.db.Read(ctx, func(s *store.Session) error {
		if found, err := s.Get("SELECT size FROM file WHERE id = ?", []any{id}, &size); !found {
			return fault.First(err, fault.Missing("file"))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return f.contents.Get(ctx, id, otter.LoaderFunc[store.ID, []byte](func(ctx context.Context, id store.ID) ([]byte, error) {
		return f.load(ctx, id, size)
	}))
}

func (f *Files) load(ctx context.Context, id store.ID, size int) ([]byte, error) {
	content := make([]byte, 0, size)
	err := f.db.Read(ctx, func(s *store.Session) error {
		return s.Query("SELECT content FROM file_part WHERE file_id = ? ORDER BY part", []any{id}, func(row store.Row) error {
			var sealed string
			if err := row.Scan(&sealed); err != nil {
				return err
			}
			part, err := f.box.Open(sealed, label(id, len(content)/partSize))
			content = append(content, part...)
			return err
		})
	})
	if err == nil && len(content) != size {
		err = fault.Missing("file")
	}
	return content, err
}

// Delete removes an application's file. Targets that still need it fail.
func (f *Files) Delete(ctx context.Context, application int64, id store.ID) error {
	defer f.contents.Invalidate(id)
	return f.db.Write(ctx, func(tx *store.Tx) error {
		if n, err := tx.Exec("DELETE FROM file WHERE id = ? AND application_id = ?", id, application); n == 0 {
			return fault.First(err, fault.Missing("file"))
		}
		return tx.Later("DELETE FROM file_part WHERE file_id = ?", id)
	})
}
