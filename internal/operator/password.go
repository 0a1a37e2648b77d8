package operator

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	minPassword = 12 // characters
	maxPassword = 200

	// hashFormat keeps the costs with each hash, so that they can be raised later.
	hashFormat = "argon2id m=%d t=%d %s %x"
	hashMemory = 19 << 10 // KiB
	hashPasses = 2
)

// hashing bounds the memory and processor time that sign-ins take from sending.
var hashing = semaphore.NewWeighted(2)

func derive(ctx context.Context, password, salt string, memory, passes uint32) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if hashing.Acquire(ctx, 1) != nil {
		return nil, fault.Overloaded()
	}
	defer hashing.Release(1)
	// Keyboards differ in how they spell the same characters.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), []byte(salt), passes, memory, 1, 32), nil
}

func hashPassword(ctx context.Context, field, password string) (string, error) {
	if utf8.RuneCountInString(password) < minPassword {
		return "", fault.Field(field, "weak_password", "must have at least %d characters", minPassword)
	}
	if err := input.Chars(field, password, maxPassword); err != nil {
		return "", err
	}
	salt := rand.Text()
	key, err := derive(ctx, password, salt, hashMemory, hashPasses)
	return fmt.Sprintf(hashFormat, hashMemory, hashPasses, salt, key), err
}

// matches takes as long without a hash as with one, which hides whether a name exists.
func matches(ctx context.Context, hash, password string) (bool, error) {
	memory, passes, salt, want := uint32(hashMemory), uint32(hashPasses), "", []byte(nil)
	if hash != "" {
		if _, err := fmt.Sscanf(hash, hashFormat, &memory, &passes, &salt, &want); err != nil {
			return false, fmt.Errorf("read a password's hash: %w", err)
		}
	}
	got, err := derive(ctx, password, salt, memory, passes)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

// randomPassword has 100 bits, in groups that can be read aloud.
func randomPassword() string {
	text := strings.ToLower(rand.Text())
	return text[:5] + "-" + text[5:10] + "-" + text[10:15] + "-" + text[15:20]
}
