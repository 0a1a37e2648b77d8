// Package auth says who is calling, and what they may do: an application by its API
// key, an operator by a role, or a recipient by an inbox token.
package auth

import (
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Scope is something that an API key may do.
type Scope string

// The scopes. A new key has only ScopeSend.
const (
	ScopeSend        Scope = "send"         // send, and follow, cancel and recall its own sends
	ScopeInboxTokens Scope = "inbox_tokens" // make a token for any recipient's inbox
	ScopeDirectory   Scope = "directory"    // read and write recipients and stations
	ScopeTemplates   Scope = "templates"    // write templates, which every application shares
	ScopeRules       Scope = "rules"        // manage topics, caps and the suppression list
	ScopeOps         Scope = "ops"          // see every application's sends, and recount inboxes
	ScopeReplay      Scope = "replay"       // replay and dismiss the failures that it sees
	ScopeAdmin       Scope = "admin"        // manage keys, providers and alerts; includes every other scope
)

// routePrefix starts a scope to publish with an MQ routing key. A * at its end
// stands for anything.
const routePrefix = "mq:"

// Scopes lists every scope but those of routing keys.
func Scopes() []Scope {
	return []Scope{ScopeSend, ScopeInboxTokens, ScopeDirectory, ScopeTemplates, ScopeRules, ScopeOps, ScopeReplay, ScopeAdmin}
}

// Caller is an application that has shown a valid key, or an operator who is signed in.
type Caller struct {
	Application   int64
	Key           store.ID // zero for the admin key of the settings
	Scopes        []Scope
	RatePerSecond int // notifications; zero is unlimited
	// Operator and Role are empty for a key.
	Operator string
	Role     Role
}

// Signature implements audit.Actor. A nil caller is the server itself.
func (c *Caller) Signature() audit.Signature {
	if c == nil {
		return audit.Signature{}
	}
	return audit.Signature{Application: c.Application, Key: c.Key, Operator: c.Operator}
}

// Can reports whether the caller has the scope.
func (c *Caller) Can(scope Scope) bool {
	return slices.Contains(c.Scopes, scope) || slices.Contains(c.Scopes, ScopeAdmin)
}

// RequireRoute returns a Forbidden fault unless the caller may publish with a routing key.
func (c *Caller) RequireRoute(key string) error {
	for _, scope := range c.Scopes {
		if prefix, wild := strings.CutSuffix(string(scope), "*"); wild && strings.HasPrefix(routePrefix+key, prefix) {
			return nil
		}
	}
	return c.Require(Scope(routePrefix + key))
}

func checkScope(field string, scope Scope) error {
	if strings.HasPrefix(string(scope), routePrefix) {
		return input.Text(field, scope, len(routePrefix)+255)
	}
	if !slices.Contains(Scopes(), scope) {
		return fault.First(input.Required(field, scope), input.OneOf(field, scope, append(Scopes(), routePrefix+"<routing key>")...))
	}
	return nil
}

// Require returns a Forbidden fault unless the caller has one of the scopes.
func (c *Caller) Require(scopes ...Scope) error {
	if slices.ContainsFunc(scopes, c.Can) {
		return nil
	}
	if c.Operator != "" {
		return fault.New(fault.Forbidden, "role_too_low", "this needs the scope %q, which only the role admin has", scopes[0])
	}
	return fault.New(fault.Forbidden, "missing_scope", "this API key lacks the scope %q; an admin can add it", scopes[0])
}
