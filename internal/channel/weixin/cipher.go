package weixin

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha1" //nolint:gosec // the protocol signs with it
	"crypto/subtle"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/xml"
	"net/url"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	// keySize is also the size that plaintext is padded to, twice AES's block.
	keySize = 32
	// A plaintext starts with random bytes, and then the length of its message.
	randomSize = 16
	headerSize = randomSize + 4
)

// Cipher authenticates and decrypts the callbacks for one account. Its errors are faults.
type Cipher struct {
	token, receiver string
	block           cipher.Block
	iv              []byte
}

// NewCipher takes the settings token and encoding_aes_key, and the corp id or app id.
func NewCipher(token, encodedKey channel.Secret, receiver string) (*Cipher, error) {
	if err := fault.First(input.Required("token", token), input.Required("encoding_aes_key", encodedKey)); err != nil {
		return nil, err
	}
	// Not Strict: the console picks 43 characters at random, so the spare bits are not zero.
	key, err := base64.RawStdEncoding.DecodeString(string(encodedKey))
	if err != nil || len(key) != keySize {
		return nil, fault.Field("encoding_aes_key", "invalid_value", "must be the 43 letters and digits that the console shows")
	}
	block, err := aes.NewCipher(key)
	return &Cipher{token: string(token), receiver: receiver, block: block, iv: key[:aes.BlockSize]}, err
}

// Verify checks the query's "signature". That covers no body, so it is no proof of an event.
func (c *Cipher) Verify(query url.Values) error { return c.verify(query, "signature", "") }

func (c *Cipher) verify(query url.Values, name, ciphertext string) error {
	parts := []string{c.token, query.Get("timestamp"), query.Get("nonce"), ciphertext}
	slices.Sort(parts)
	sum := sha1.Sum([]byte(strings.Join(parts, ""))) //nolint:gosec // the protocol signs with it
	if subtle.ConstantTimeCompare(hex.AppendEncode(nil, sum[:]), []byte(query.Get(name))) != 1 {
		return unproven(name + " does not match; compare the provider's token with the console")
	}
	return nil
}

// Event returns the XML in a callback's Encrypt element. The rest of the body is
// not signed, and is ignored.
func (c *Cipher) Event(callback channel.Callback) ([]byte, error) {
	var envelope struct{ Encrypt string }
	if xml.Unmarshal(callback.Body, &envelope) != nil || envelope.Encrypt == "" {
		return nil, unproven("the event is not encrypted, so it could be forged; choose safe mode in the console")
	}
	return c.Open(callback.Query, envelope.Encrypt)
}

// Open checks the query's "msg_signature" over a ciphertext, and decrypts it.
func (c *Cipher) Open(query url.Values, ciphertext string) ([]byte, error) {
	if err := c.verify(query, "msg_signature", ciphertext); err != nil {
		return nil, err
	}
	message, receiver, ok := c.decrypt(ciphertext)
	if !ok {
		return nil, unproven("the event cannot be decrypted; compare the provider's encoding_aes_key with the console")
	}
	if string(receiver) != c.receiver {
		return nil, unproven("the event is for another account")
	}
	return message, nil
}

func (c *Cipher) decrypt(ciphertext string) (message, receiver []byte, ok bool) {
	text, err := base64.StdEncoding.DecodeString(ciphertext)
	if err != nil || len(text) == 0 || len(text)%aes.BlockSize != 0 {
		return nil, nil, false
	}
	cipher.NewCBCDecrypter(c.block, c.iv).CryptBlocks(text, text)
	pad := int(text[len(text)-1])
	if pad < 1 || pad > keySize || len(text)-pad < headerSize {
		return nil, nil, false
	}
	size, rest := int64(binary.BigEndian.Uint32(text[randomSize:])), text[headerSize:len(text)-pad]
	if size > int64(len(rest)) {
		return nil, nil, false
	}
	return rest[:size], rest[size:], true
}

func unproven(message string) error {
	return fault.New(fault.Unauthenticated, "unauthenticated", "%s", message)
}
