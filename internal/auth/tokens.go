package auth

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	inboxAudience    = "inbox"
	defaultTokenLife = 3600
	maxTokenLife     = 30 * 24 * 3600
	verifiedBytes    = 1 << 20
	// hostSkew is how far the clock of a host that signs tokens may run ahead.
	hostSkew = time.Minute
)

// TokenRequest asks for an inbox token.
type TokenRequest struct {
	Recipient input.ID `json:"recipient"`
	ExpiresIn int      `json:"expires_in,omitzero" doc:"Seconds that the token lives: an hour by default, 30 days at most"`
}

// Token lets its bearer use one recipient's inbox.
type Token struct {
	Token     string     `json:"token"`
	ExpiresAt store.Time `json:"expires_at"`
}

// User is a recipient who has shown a valid token.
type User struct {
	Recipient string
	ExpiresAt store.Time
}

// Tokens makes and checks inbox tokens: HS256 JWTs that must expire.
type Tokens struct {
	key    []byte
	now    func() store.Time
	parser *jwt.Parser
	// verified spares a busy tab's token from being parsed on every call.
	verified *otter.Cache[string, User]
}

// NewTokens returns the tokens signed with key.
func NewTokens(key []byte, now func() store.Time) *Tokens {
	verified := otter.Must(&otter.Options[string, User]{
		MaximumWeight: verifiedBytes,
		Weigher:       func(token string, _ User) uint32 { return uint32(len(token)) }, //nolint:gosec // A header's length.
	})
	return &Tokens{key: key, now: now, verified: verified, parser: jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithExpirationRequired(),
		jwt.WithAudience(inboxAudience),
		jwt.WithLeeway(hostSkew),
		jwt.WithTimeFunc(func() time.Time { return time.UnixMilli(int64(now())) }),
	)}
}

// Issue makes a token.
func (t *Tokens) Issue(request TokenRequest) (Token, error) {
	life := request.ExpiresIn
	if life == 0 {
		life = defaultTokenLife
	}
	err := fault.First(input.RequiredKey("recipient", request.Recipient), input.Range("expires_in", life, 1, maxTokenLife))
	if err != nil {
		return Token{}, err
	}
	// A JWT counts in whole seconds; rounding up gives the whole life asked for.
	expires := time.Unix((int64(t.now())+999)/1000+int64(life), 0)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"sub": request.Recipient, "aud": inboxAudience, "exp": expires.Unix(),
	}).SignedString(t.key)
	return Token{Token: token, ExpiresAt: store.At(expires)}, err
}

type claims struct {
	jwt.RegisteredClaims
	Subject subject `json:"sub"`
}

// subject takes an integer too, as PHP writes a numeric uid.
type subject input.ID

func (s *subject) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, (*input.ID)(s)) }

// Verify returns the user whom a token stands for, or an Unauthenticated fault.
func (t *Tokens) Verify(token string) (user User, err error) {
	user, known := t.verified.GetIfPresent(token)
	if !known {
		if user, err = t.parse(token); err != nil {
			return User{}, err
		}
		t.verified.Set(token, user)
	}
	if user.ExpiresAt.Passed(t.now()) { // the parser's leeway is for nbf alone
		return User{}, TokenExpired()
	}
	return user, nil
}

func (t *Tokens) parse(token string) (User, error) {
	var c claims
	_, err := t.parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return t.key, nil })
	if errors.Is(err, jwt.ErrTokenExpired) {
		return User{}, TokenExpired()
	}
	if err == nil {
		// An exp in milliseconds fails here; it would otherwise never come.
		err = fault.First(input.RequiredKey("sub", c.Subject), input.Moment("exp", c.ExpiresAt.Time))
	}
	if err != nil {
		return User{}, fault.New(fault.Unauthenticated, "invalid_token",
			"this call needs a valid inbox token in Authorization: Bearer (%s)", input.Excerpt(err.Error()))
	}
	return User{Recipient: string(c.Subject), ExpiresAt: store.At(c.ExpiresAt.Time)}, nil
}

// TokenExpired is the fault for a token that has run out.
func TokenExpired() error {
	return fault.New(fault.Unauthenticated, "token_expired", "this inbox token has expired; get a new one")
}
