package auth

import "slices"

// The applications for which no key can be made.
const (
	// ConsoleApplication owns what operators send and schedule.
	ConsoleApplication = "notifyhub-console"
	// ColleagueApplication owns what users write to each other.
	ColleagueApplication = "notifyhub-colleagues"
	// AlertsApplication and StatusApplication are shown as the senders of the server's own notifications.
	AlertsApplication = "notifyhub-alerts"
	StatusApplication = "notifyhub-status"
)

var ownApplications = []string{ConsoleApplication, ColleagueApplication, AlertsApplication, StatusApplication}

// Role is how much an operator may do. Each includes those before it.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"   // reads, with phone numbers masked
	Operator Role = "operator" // replays, sends, and edits what is sent and to whom
	Admin    Role = "admin"    // manages providers, keys, operators and alerts
)

// Roles lists every role, the least first.
func Roles() []Role { return []Role{Viewer, Operator, Admin} }

// Includes reports whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	rank := slices.Index(Roles(), other)
	return rank >= 0 && slices.Index(Roles(), r) >= rank
}

// ForOperator returns the caller that an operator acts as.
func (k *Keys) ForOperator(name string, role Role) *Caller {
	scopes := []Scope{ScopeOps}
	switch role {
	case Admin:
		scopes = []Scope{ScopeAdmin}
	case Operator:
		scopes = append(scopes, ScopeSend, ScopeReplay, ScopeDirectory, ScopeTemplates, ScopeRules)
	case Viewer:
	}
	return &Caller{Application: k.console, Scopes: scopes, Operator: name, Role: role}
}

// ForColleagues returns the caller that users' messages to each other are sent by.
func (k *Keys) ForColleagues() *Caller {
	return &Caller{Application: k.colleagues, Scopes: []Scope{ScopeSend}}
}
