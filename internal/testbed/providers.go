package testbed

import (
	"strings"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// Definition returns the definition of a provider that reaches a simulator, with
// more fields given as names and values.
func Definition(sim simulator.Provider, more ...any) Object {
	return Extend(Object{"type": sim.Type(), "settings": sim.Settings()}, more)
}

// Extend adds fields, given as names and values, to an object.
func Extend(object Object, more []any) Object {
	for i := 0; i+1 < len(more); i += 2 {
		name, _ := more[i].(string)
		object[name] = more[i+1]
	}
	return object
}

// Provide configures a provider for a simulator, which is closed when the test ends.
func Provide[S simulator.Provider](a Actor, name string, sim S, more ...any) S {
	a.T.Helper()
	a.T.Cleanup(sim.Close)
	a.OK("PUT /v1/providers/"+name, Definition(sim, more...))
	return sim
}

// Options returns the options with which each of some providers, by name, sends text.
func Options(text string, sims map[string]simulator.Provider) Object {
	all := Object{}
	for name, sim := range sims {
		merge(all, Parse(JSON(sim.Options(name, text))).root)
	}
	return all
}

func merge(into Object, from any) {
	more, _ := from.(Object)
	for name, value := range more {
		if inner, ok := into[name].(Object); ok {
			merge(inner, value)
		} else {
			into[name] = value
		}
	}
}

// Targets returns the targets that match a query, newest first.
func (a Actor) Targets(query string) Values {
	a.T.Helper()
	return a.All("GET /v1/targets?limit=200&" + query)
}

// Results returns a notification's targets that are not superseded, each as its
// channel, recipient, status and reason.
func (a Actor) Results(id string) (results []string) {
	a.T.Helper()
	for _, t := range a.Targets("notification=" + id) {
		if t.At("superseded_by") == nil {
			results = append(results, strings.Join(strings.Fields(t.Text("channel")+" "+t.Text("recipient")+" "+t.Text("status")+" "+t.Text("reason")), " "))
		}
	}
	return results
}
