package liquid

import (
	"regexp"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/input"
)

var (
	token = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'[^']*'|-?\d+(?:\.\d+)?|[\pL_][\pL\pM\pN_-]*\??|[=!<>]=|<>|\.\.|.)`)
	// These tell a whole token's kind by its start.
	isName   = regexp.MustCompile(`^[\pL_]`).MatchString
	isNumber = regexp.MustCompile(`^-?\d`).MatchString

	backslashes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\"`, `"`, `\\`, `\`)
	comparisons = []string{"==", "!=", "<>", "<", "<=", ">", ">=", "contains"}
)

// words reads the inside of one tag. After a failure it finds nothing more.
type words struct {
	*compiler
	source string
	// next is the token ahead, or "" at the end. The one before it ends at done.
	next       string
	done, rest int
	depth      int
}

func (w *words) take() string {
	taken := w.next
	ahead := strings.TrimLeft(w.source[w.rest:], " \t\r\n")
	if w.done, w.next = w.rest, ""; w.err == nil {
		w.next = token.FindString(ahead)
	}
	w.rest = len(w.source) - len(ahead) + len(w.next)
	return taken
}

func (w *words) accept(token string) bool {
	if w.next != token {
		return false
	}
	w.take()
	return true
}

func (w *words) expect(token string) {
	if !w.accept(token) {
		w.unexpected(token)
	}
}

func (w *words) end() {
	if w.next != "" {
		w.unexpected("nothing more")
	}
}

func (w *words) unexpected(wanted string) {
	found := "nothing"
	if w.next != "" {
		found = input.Excerpt(w.next)
	}
	w.fail("expected %s but found %s in %q", wanted, found, input.Excerpt(strings.TrimSpace(w.source)))
	w.next = ""
}

func (w *words) name() string {
	if !isName(w.next) {
		w.unexpected("a name")
	}
	return w.take()
}

// nested bounds the recursion of parsing, and so that of evaluation.
func (w *words) nested(parse func() expression) expression {
	if w.depth++; w.depth > maxDepth {
		w.fail("an expression is nested or chained more than %d deep", maxDepth)
		w.next = ""
		return literal{false}
	}
	defer func() { w.depth-- }()
	return parse()
}

func (w *words) condition() expression {
	e := w.pipeline()
	if slices.Contains(comparisons, w.next) {
		e = comparison{strings.Replace(w.take(), "<>", "!=", 1), e, w.pipeline()}
	}
	if w.next == "and" || w.next == "or" {
		return logic{w.take() == "or", e, w.nested(w.condition)}
	}
	return e
}

func (w *words) pipeline() expression {
	start := w.done
	p := &pipeline{input: w.operand()}
	for w.accept("|") {
		c := w.call()
		c.source = strings.TrimSpace(w.source[start:w.done])
		p.calls = append(p.calls, c)
	}
	if len(p.calls) == 0 {
		return p.input
	}
	return p
}

func (w *words) call() call {
	name := w.name()
	f, known := filters[name]
	c := call{filter: f, fallback: name == "default"}
	if c.fallback {
		c.least, c.most = 1, 1
	} else if !known {
		w.fail("there is no filter %q", input.Excerpt(name))
	}
	for more := w.accept(":"); more; more = w.accept(",") {
		if c.fallback && len(c.args) > 0 && w.accept("allow_false") {
			w.expect(":")
			if c.keepsFalse = w.accept("true"); !c.keepsFalse {
				w.expect("false")
			}
		} else {
			c.args = append(c.args, w.operand())
		}
	}
	switch n := len(c.args); {
	case n < c.least:
		w.fail("the filter %s has %d arguments and needs %d", name, n, c.least)
	case n > c.most:
		w.fail("the filter %s has %d arguments and takes at most %d", name, n, c.most)
	case name == "date" && n == 1:
		w.personal = true // it is shown in the recipient's zone
	}
	return c
}

func (w *words) operand() expression {
	switch next := w.next; {
	case w.accept("true"), w.accept("false"):
		return literal{next == "true"}
	case w.accept("nil"), w.accept("null"):
		return literal{nothing("nil")}
	case w.accept("empty"), w.accept("blank"):
		return literal{nothing(next)}
	case isName(next):
		return w.variable(w.take())
	case isNumber(next):
		return literal{number(w.take())}
	case w.quoted():
		return literal{text{s: w.unquote()}}
	case w.accept("["): // a member of data whose name is no identifier
		if !w.quoted() {
			w.unexpected("a name in quotes")
			return literal{false}
		}
		name := w.unquote()
		w.expect("]")
		return w.variable(name)
	case w.accept("("):
		e := w.nested(w.condition)
		if w.accept("..") {
			e = rangeOf{e, w.nested(w.pipeline)}
		}
		w.expect(")")
		return e
	default:
		w.unexpected("a value")
		return literal{false}
	}
}

func (w *words) quoted() bool { return len(w.next) > 1 && (w.next[0] == '"' || w.next[0] == '\'') }

func (w *words) unquote() string {
	s := w.take()
	if s[0] == '"' {
		return backslashes.Replace(s[1 : len(s)-1])
	}
	return s[1 : len(s)-1]
}

func (w *words) variable(name string) expression {
	v := &variable{name: name, slot: w.slot(name)}
	w.personal = w.personal || name == recipientName
	for len(v.steps) <= maxDepth {
		switch {
		case w.accept("."):
			v.steps = append(v.steps, step{key: key{name: w.name()}})
		case w.accept("["):
			v.steps = append(v.steps, step{computed: w.nested(w.pipeline)})
			w.expect("]")
		default:
			return v
		}
	}
	w.fail("a variable is more than %d steps deep", maxDepth)
	return v
}
