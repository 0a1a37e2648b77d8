package api

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"
)

// masked marks the writer of an answer to a viewer. Masking whole answers also covers
// titles, attributes, data and previews, and the routes that are still to be written.
type masked struct{ gin.ResponseWriter }

var (
	// phoneInText is an international number, or a mobile one of the mainland.
	phoneInText = regexp.MustCompile(`\+\d{7,15}|\+\d(?:[ -]?\d){6,14}\b|(?:(?:00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}`)
	// phoneField is where any digits may be a phone number, however they are spelled.
	phoneField = regexp.MustCompile(`(?i)/[^/]*(phones?|mobile|\btel|手机号?|电话)(/\d+)?$|/addresses/\d+/value$`)
	// ownField is where the server's tokens stand, which must stay whole.
	ownField = regexp.MustCompile(`^/(next_cursor|csrf_token)$`)
)

// maskPhones returns JSON with the phone numbers in its names, strings and numbers masked.
func maskPhones(data []byte) ([]byte, error) {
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
			if text := token.String(); strings.ContainsAny(text, "0123456789") {
				if hidden := maskValue(string(dec.StackPointer()), text); hidden != text {
					token = jsontext.String(hidden)
				}
			}
		}
		if err := enc.WriteToken(token); err != nil {
			return nil, err
		}
	}
}

func maskValue(pointer, text string) string {
	out := []byte(text)
	switch {
	case ownField.MatchString(pointer):
	case phoneField.MatchString(pointer):
		hideDigits(out)
	default:
		for _, at := range phoneInText.FindAllStringIndex(text, -1) {
			// Inside a longer number, such as an id, it is no phone.
			if !isDigitAt(text, at[0]-1) && !isDigitAt(text, at[1]) {
				hideDigits(out[at[0]:at[1]])
			}
		}
	}
	return string(out)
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
