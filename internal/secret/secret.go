// Package secret derives every key that the server needs from one master secret.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
)

// MinLength is the shortest secret that is accepted, in bytes.
const MinLength = 32

// Master is the master secret.
type Master []byte

// Derive returns a 32-byte key that is good for one purpose only.
func (m Master) Derive(purpose string) []byte {
	return Sum(m, []byte("notifyhub:"+purpose))
}

// Sum is the HMAC-SHA256 of data.
func Sum(key, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil)
}

// Box encrypts values for storage with AES-256-GCM.
type Box struct{ aead cipher.AEAD }

// Box returns the box for one kind of value.
func (m Master) Box(purpose string) *Box {
	block, err := aes.NewCipher(m.Derive(purpose))
	if err != nil {
		panic(err) // a derived key has the right length
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // the block is AES
	}
	return &Box{aead: aead}
}

// Seal encrypts plain. The result is text, and opens only with the same label,
// so that a value copied into another row is refused.
func (b *Box) Seal(plain []byte, label string) string {
	return base64.StdEncoding.EncodeToString(b.aead.Seal(nil, nil, plain, []byte(label))) //nolint:gosec // This AEAD draws its own nonce.
}

// Open reverses Seal.
func (b *Box) Open(sealed, label string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(sealed)
	if err == nil {
		data, err = b.aead.Open(nil, nil, data, []byte(label))
	}
	if err != nil {
		return nil, fmt.Errorf("decrypt %s: %w", label, err)
	}
	return data, nil
}
