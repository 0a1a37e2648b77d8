package api

import (
	"cmp"
	"errors"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/file"
)

type uploadInput struct {
	Name string `query:"name" doc:"The file's name. Needed unless it comes as the part \"file\" of a form"`
}

func (a *API) fileRoutes() {
	sender := keyWith(auth.ScopeSend).keysOnly()
	const form, formOverhead = "multipart/form-data", 64 << 10
	handle(a, route{"POST /v1/files", "uploadFile", "Store a file of up to 20 MiB, to be attached by its id", sender}, a.upload,
		status(http.StatusCreated), rawBody(file.MaxSize+formOverhead, form, "application/octet-stream"))
	// Given the schema beforehand, huma would read the body itself.
	a.huma.OpenAPI().Paths["/v1/files"].Post.RequestBody.Content[form].Schema = &huma.Schema{
		Type: huma.TypeObject, Required: []string{"file"}, Properties: map[string]*huma.Schema{"file": {Type: huma.TypeString, Format: "binary"}},
	}
	handle(a, route{"GET /v1/files/{id}", "getFile", "A file's name, type and size", sender},
		func(c call, in *ByID) (*reply[channel.Attachment], error) {
			return answer(a.c.Files.Describe(c, c.key.Application, in.id()))
		})
	handle(a, route{"DELETE /v1/files/{id}", "deleteFile", "Delete a file; targets that still need it fail", sender},
		func(c call, in *ByID) (*struct{}, error) { return nil, a.c.Files.Delete(c, c.key.Application, in.id()) }, noContent)
}

func (a *API) upload(c call, in *uploadInput) (*reply[channel.Attachment], error) {
	name, contentType, source := in.Name, c.request.Header.Get("Content-Type"), io.Reader(c.request.Body)
	if form, err := c.request.MultipartReader(); !errors.Is(err, http.ErrNotMultipart) {
		if err != nil {
			return nil, unreadable(err)
		}
		part, err := form.NextPart()
		for err == nil && part.FormName() != "file" {
			part, err = form.NextPart()
		}
		if errors.Is(err, io.EOF) {
			return nil, fault.Field("file", "required", `the form needs a part named "file"`)
		}
		if err != nil {
			return nil, unreadable(err)
		}
		name, contentType, source = cmp.Or(name, part.FileName()), part.Header.Get("Content-Type"), part
	}
	content, err := readAll(source, file.MaxSize)
	if err != nil {
		return nil, err
	}
	return answer(a.c.Files.Put(c, c.key.Application, name, contentType, content))
}
