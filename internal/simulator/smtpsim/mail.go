package smtpsim

import (
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"
	"unicode"
)

// Mail is what a mail program would show of a Message's Raw.
type Mail struct {
	Header mail.Header
	// Text and HTML end their lines with \n, and have none after the last.
	Subject, Text, HTML string
	Attachments         []Attachment
}

// Attachment is a file in a mail. OldName is its name for programs that know only RFC 2047.
type Attachment struct {
	Name, OldName, Type string
	Content             []byte
}

// Parse decodes a mail, and refuses one that a strict server would.
func Parse(raw string) (*Mail, error) {
	if strings.ContainsFunc(raw, func(r rune) bool { return r > unicode.MaxASCII }) {
		return nil, errors.New("the mail is not in ASCII")
	}
	if lines := strings.Count(raw, "\r\n"); strings.Count(raw, "\n") != lines || strings.Count(raw, "\r") != lines {
		return nil, errors.New("a line does not end in CRLF")
	}
	message, err := mail.ReadMessage(strings.NewReader(raw))
	if err != nil {
		return nil, err
	}
	m := &Mail{Header: message.Header}
	m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject"))
	_, noSender := mail.ParseAddress(m.Header.Get("From"))
	_, noDate := m.Header.Date()
	return m, errors.Join(err, noSender, noDate, m.read(textproto.MIMEHeader(m.Header), message.Body))
}

func (m *Mail) read(header textproto.MIMEHeader, body io.Reader) error {
	kind, params, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}
	if strings.HasPrefix(kind, "multipart/") {
		return m.readParts(multipart.NewReader(body, params["boundary"]))
	}
	switch header.Get("Content-Transfer-Encoding") {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	content, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if disposition, names, _ := mime.ParseMediaType(header.Get("Content-Disposition")); disposition == "attachment" {
		oldName, err := new(mime.WordDecoder).DecodeHeader(params["name"])
		m.Attachments = append(m.Attachments, Attachment{Name: names["filename"], OldName: oldName, Type: kind, Content: content})
		return err
	}
	text := strings.TrimRight(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
	if kind == "text/html" {
		m.HTML = text
	} else {
		m.Text = text
	}
	return nil
}

func (m *Mail) readParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = m.read(part.Header, part)
		}
		if err != nil {
			return err
		}
	}
}
