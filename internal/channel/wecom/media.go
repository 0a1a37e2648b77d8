package wecom

import (
	"bytes"
	"context"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/weixin"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// mediaLife is short of the three days for which WeCom keeps a file.
	mediaLife = 70 * time.Hour
	// maxUploads bounds what is remembered. Forgetting costs one more upload.
	maxUploads = 1000
)

type caller func(ctx context.Context, r weixin.Request, answer any) channel.Verdict

// media uploads attachments when they are first sent, and remembers their ids.
type media struct {
	files channel.Files
	path  string
	call  caller

	mu      sync.Mutex
	uploads map[store.ID]upload
}

type upload struct {
	id    string
	until time.Time
}

func newMedia(files channel.Files, path string, call caller) *media {
	return &media{files: files, path: path, call: call, uploads: map[store.ID]upload{}}
}

// send composes a message, with the id of its file if it is one, and gives it to post.
// If WeCom has lost the file, it uploads and posts once more.
func (c *media) send(ctx context.Context, m *channel.Message, r rules, post func(payload) channel.Verdict) (v channel.Verdict) {
	p, err := compose(m, r)
	if err != nil {
		return channel.Common.Verdict(channel.CodeBadMessage, err.Error())
	}
	if p.Type != "file" {
		return post(p)
	}
	for range 2 {
		id, failure := c.id(ctx, m.Attachments[0], p.File.MediaID)
		if failure != nil {
			return failure.Unsent()
		}
		p.File.MediaID = id
		if v = post(p); v.Code != codeBadMedia {
			break
		}
	}
	return v
}

// id returns WeCom's id for a file, uploading it if none but stale is known.
func (c *media) id(ctx context.Context, file channel.Attachment, stale string) (string, *channel.Verdict) {
	c.mu.Lock()
	known := c.uploads[file.ID]
	c.mu.Unlock()
	if known.id != stale && time.Now().Before(known.until) {
		return known.id, nil
	}
	id, failure := c.upload(ctx, file)
	if failure != nil {
		return "", failure
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.uploads) >= maxUploads {
		clear(c.uploads)
	}
	c.uploads[file.ID] = upload{id, time.Now().Add(mediaLife)}
	return id, nil
}

func (c *media) upload(ctx context.Context, file channel.Attachment) (string, *channel.Verdict) {
	content, err := c.files.Content(ctx, file.ID)
	if fault.Is(err, fault.NotFound) {
		return "", new(channel.Common.Verdict(channel.CodeNoFile, file.Name))
	} else if err != nil {
		return "", new(channel.Common.Verdict(channel.CodeInternal, err.Error()))
	}
	request := weixin.Request{Path: c.path, Query: url.Values{"type": {"file"}}}
	request.ContentType, request.Body = form(file.Name, content)
	var answer struct {
		ID string `json:"media_id"`
	}
	if v := c.call(ctx, request, &answer); v.Class != channel.Accepted {
		return "", &v
	}
	if answer.ID == "" {
		return "", new(channel.Common.Verdict(channel.CodeBadReply, "the answer to the upload has no media_id"))
	}
	return answer.ID, nil
}

func form(name string, content []byte) (contentType string, body []byte) {
	buffer := bytes.NewBuffer(make([]byte, 0, len(content)+1024))
	w := multipart.NewWriter(buffer)
	// Writing to a buffer cannot fail.
	part, _ := w.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {fmt.Sprintf("%s; filelength=%d", multipart.FileContentDisposition("media", name), len(content))},
		"Content-Type":        {"application/octet-stream"},
	})
	_, _ = part.Write(content)
	_ = w.Close()
	return w.FormDataContentType(), buffer.Bytes()
}
