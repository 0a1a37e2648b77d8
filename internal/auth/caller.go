// Package auth says who is calling: an application by its API key, or a
// recipient by an inbox token.
package auth

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Scope is something that an API key may do.
type Scope string

// The scopes. A new key has only ScopeSend.
const (
	ScopeSend        Scope = "send"         // send, and follow, cancel and recall its own sends
	ScopeInboxTokens Scope = "inbox_tokens" // make a token for any recipient's inbox
	ScopeDirectory   Scope = "directory"    // read and write recipients and stations
	ScopeOps         Scope = "ops"          // see every application's sends, and recount inboxes
	ScopeAdmin       Scope = "admin"        // manage keys; includes every other scope
)

// Scopes lists every scope.
func Scopes() []Scope {
	return []Scope{ScopeSend, ScopeInboxTokens, ScopeDirectory, ScopeOps, ScopeAdmin}
}

// Caller is an application that has shown a valid key.
type Caller struct {
	Application   int64
	Key           store.ID // zero for the admin key of the settings
	Scopes        []Scope
	RatePerSecond int // notifications; zero is unlimited
}

// Can reports whether the caller has the scope.
func (c *Caller) Can(scope Scope) bool {
	return slices.Contains(c.Scopes, scope) || slices.Contains(c.Scopes, ScopeAdmin)
}

// Require returns a Forbidden fault unless the caller has one of the scopes.
func (c *Caller) Require(scopes ...Scope) error {
	if slices.ContainsFunc(scopes, c.Can) {
		return nil
	}
	return fault.New(fault.Forbidden, "missing_scope", "this API key lacks the scope %q; an admin can add it", scopes[0])
}
