package api

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

// masked marks the writer of an answer to a viewer. Masking whole answers also covers
// titles, attributes, data and previews, and the routes that are still to be written.
type masked struct {
	gin.ResponseWriter
	// box seals cursors, which hold callers' ids, and those may be phone numbers.
	box *secret.Box
}

const cursorLabel = "cursor"

// mask has the answer to a request masked, and opens the cursor that an earlier one sealed.
func (a *API) mask(g *gin.Context) error {
	g.Writer = masked{g.Writer, a.c.Cursors}
	query := g.Request.URL.Query()
	if query.Get("cursor") == "" {
		return nil
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(query.Get("cursor")) // what is left of a wrong one does not open
	cursor, err := a.c.Cursors.Open(string(sealed), cursorLabel)
	if err != nil {
		return store.BadCursor()
	}
	query.Set("cursor", string(cursor))
	g.Request.URL.RawQuery = query.Encode()
	return nil
}

var (
	// phoneInText is an international number, or a mobile one of the mainland.
	phoneInText = regexp.MustCompile(`\+\d{7,15}|\+\d(?:[ ().-]{0,2}\d){6,14}\b|(?:(?:00)?86[ -]?)?1[3-9]\d[ .-]?\d{4}[ .-]?\d{4}`)
	// phoneField is where any digits may be a phone number, however they are spelled.
	phoneField = regexp.MustCompile(`(?i)/[^/]*(phones?|mobile|\btel|手机号?|电话)(/\d+)?$|/addresses/\d+/value$`)
)

// maskPhones returns JSON with the phone numbers in its names, strings and numbers masked.
func (m masked) maskPhones(data []byte) ([]byte, error) {
	var out bytes.Buffer
	dec, enc := jsontext.NewDecoder(bytes.NewReader(data)), jsontext.NewEncoder(&out, jsontext.AllowDuplicateNames(true))
	for {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			text := token.String()
			if hidden := m.hide(string(dec.StackPointer()), text); hidden != text {
				token = jsontext.String(hidden)
			}
		}
		if err := enc.WriteToken(token); err != nil {
			return nil, err
		}
	}
}

func (m masked) hide(pointer, text string) string {
	if pointer == "/next_cursor" && text != "next_cursor" && text != "" {
		return base64.RawURLEncoding.EncodeToString([]byte(m.box.Seal([]byte(text), cursorLabel)))
	}
	if pointer == "/csrf_token" || !strings.ContainsAny(text, "0123456789") {
		return text
	}
	out := []byte(text)
	if phoneField.MatchString(pointer) {
		hideDigits(out)
		return string(out)
	}
	for from := 0; ; {
		at := phoneInText.FindStringIndex(text[from:])
		if at == nil {
			return string(out)
		}
		// Inside a longer number, such as an id, it is no phone; after a URL's %20 it is.
		start, end := from+at[0], from+at[1]
		if (!isDigitAt(text, start-1) || text[start] == '+' || (start >= 3 && text[start-3] == '%')) && !isDigitAt(text, end) {
			hideDigits(out[start:end])
			from = end
		} else {
			from = start + 1
		}
	}
}

func isDigitAt(text string, i int) bool {
	return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9'
}

// hideDigits turns the four digits before the last four into stars, as in 138****8000.
func hideDigits(number []byte) {
	for i, fromEnd := len(number)-1, 0; i >= 0 && fromEnd < 8; i-- {
		if '0' <= number[i] && number[i] <= '9' {
			if fromEnd++; fromEnd > 4 {
				number[i] = '*'
			}
		}
	}
}
