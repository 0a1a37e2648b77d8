package channel

import "time"

// Class says what a call did with a delivery. Every class but Accepted and
// Doubtful promises that nothing was sent.
type Class int

// The classes. The zero Class is the one that promises nothing.
const (
	Doubtful  Class = iota // it may have been taken: a timeout, a 5xx, an answer that makes no sense
	Accepted               // the provider has it
	Rejected               // for good, and another provider would say the same
	Unfit                  // for good, but another provider of the group may take it
	Retry                  // for now; another provider may take it at once
	Later                  // for now, by a limit on this address or message; other deliveries go on
	Throttled              // for now, by a limit on the whole provider, which is left alone for After
	Blocked                // nothing goes until somebody mends credentials, settings or the balance
	Split                  // it was not sent because of others in its batch, and goes again by itself at no cost
)

var classNames = [...]string{"doubtful", "accepted", "rejected", "unfit", "retry", "later", "throttled", "blocked", "split"}

func (c Class) String() string { return classNames[c] }

// Trouble is what a verdict suggests about the provider as a whole. A run of it
// is taken for an outage.
type Trouble int

// The kinds of trouble.
const (
	NoTrouble   Trouble = iota
	Failing             // it answers with faults of its own, which one message alone might cause
	Unreachable         // no connection, no answer, or a gateway's 502, 503 or 504
)

// Verdict is the outcome of one call for one delivery.
type Verdict struct {
	Class   Class
	Trouble Trouble
	// Code is the provider's error code as it spells it, or one of ours. It becomes
	// the target's reason. Message is the provider's text; the settings' secrets and
	// phone numbers are taken out of it later, but tokens are the adapter's to take out.
	Code, Message string
	// RequestID is what the provider's support would ask for. Reference is its name
	// for an accepted message, which receipts and recalls use.
	RequestID, Reference string
	// After is the least time before the next attempt, or probe.
	After time.Duration
}

// Each gives all of a batch one verdict.
func (v Verdict) Each(batch []Delivery) []Verdict {
	verdicts := make([]Verdict, len(batch))
	for i := range verdicts {
		verdicts[i] = v
	}
	return verdicts
}

// Unsent is the verdict for when a call that comes before the send has failed,
// such as one for a token or an upload: whatever became of it, no message went.
func (v Verdict) Unsent() Verdict {
	if v.Class == Doubtful {
		v.Class = Retry
	}
	return v
}

// Skipped is the verdict for the rest of a batch, which is not tried because a call
// for its first part got v.
func (v Verdict) Skipped() Verdict {
	if v.Class == Doubtful { // its code would say that they may have gone
		return Common[CodeNotCalled].With(v.Trouble).Verdict(CodeNotCalled, "an earlier call got "+v.Code)
	}
	v.RequestID = ""
	return v
}

// Cause is what an error code means: how it is classified, and what to tell people.
type Cause struct {
	Class   Class
	Trouble Trouble
	After   time.Duration
	// OptOut says that the person has refused such messages, so no replay sends one.
	OptOut bool
	Explanation
}

// Explanation is a cause in plain words.
type Explanation struct {
	EN Advice `json:"en"`
	ZH Advice `json:"zh"`
}

// Advice says what happened and what to do about it.
type Advice struct {
	Meaning string `json:"meaning"`
	Remedy  string `json:"remedy"`
}

// Explain returns a cause of the given class.
func Explain(class Class, meaning, remedy, meaningZH, remedyZH string) Cause {
	return Cause{Class: class, Explanation: Explanation{Advice{meaning, remedy}, Advice{meaningZH, remedyZH}}}
}

// As returns the cause under another class.
func (c Cause) As(class Class) Cause { c.Class = class; return c }

// Wait returns the cause with a least time before the next attempt.
func (c Cause) Wait(after time.Duration) Cause { c.After = after; return c }

// With returns the cause as a sign of trouble.
func (c Cause) With(trouble Trouble) Cause { c.Trouble = trouble; return c }

// Refusal returns the cause as a person's own wish.
func (c Cause) Refusal() Cause { c.OptOut = true; return c }

// Verdict returns the verdict for a code that has this cause.
func (c Cause) Verdict(code, message string) Verdict {
	return Verdict{Class: c.Class, Trouble: c.Trouble, After: c.After, Code: code, Message: message}
}

// Codes is a provider's known error codes.
type Codes map[string]Cause

// Add gives some codes one cause, and returns the table.
func (t Codes) Add(cause Cause, codes ...string) Codes {
	for _, code := range codes {
		t[code] = cause
	}
	return t
}

// Verdict classifies a code that the provider gave for a refusal. One that is not
// known is still a refusal, and is not tried again.
func (t Codes) Verdict(code, message string) Verdict {
	if cause, known := t[code]; known {
		return cause.Verdict(code, message)
	}
	return Verdict{Class: Unfit, Code: code, Message: message}
}
