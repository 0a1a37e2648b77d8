package liquid

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/osteele/liquid/parser"
	"github.com/osteele/liquid/render"
	"github.com/osteele/liquid/tags"

	"github.com/notifyhub/notifyhub/internal/input"
)

// grammar knows which tags are blocks, and which clauses they take. It only parses:
// none of the library's tags ever runs, so nothing can reach a file.
var grammar = func() *render.Config {
	config := render.NewConfig()
	tags.AddStandardTags(&config)
	return &config
}()

var (
	// libraryFrame is what the library puts around a message.
	libraryFrame = regexp.MustCompile(`(?s)^Liquid error[^:]*: | in \{%.*$`)
	// strayEnd is a message in which it leaves out the name of the block.
	strayEnd = regexp.MustCompile(`^end(\w+) not inside `)
)

type compiler struct {
	slots    map[string]int
	personal bool
	// assigned lists the slots that have been assigned to, and jumps counts break and
	// continue, so that a block can tell what it holds.
	assigned     []int
	jumps        int
	depth, loops int
	line         int
	err          *Error
}

// Compile checks a source, and returns it ready to run.
func Compile(source string) (*Program, *Error) {
	if strings.Contains(source, hidden) {
		return nil, &Error{Line: 1, Message: "must not contain the NUL character"}
	}
	if opening(source) < 0 {
		return &Program{body: []node{verbatimText(textOf(source, fromAuthor))}}, nil
	}
	c := &compiler{slots: map[string]int{}}
	if source = c.tidy(source); c.err != nil {
		return nil, c.err
	}
	root, err := grammar.Parse(source, parser.SourceLoc{LineNo: 1})
	if err != nil {
		message := strayEnd.ReplaceAllString(libraryFrame.ReplaceAllString(err.Error(), ""), "${0}${1}")
		return nil, &Error{Line: err.LineNumber(), Message: message}
	}
	body := c.nodes(root.(*parser.ASTSeq).Children)
	if c.err != nil {
		return nil, c.err
	}
	return &Program{body: body, slots: len(c.slots), personal: c.personal}, nil
}

func (c *compiler) fail(format string, args ...any) {
	if c.err == nil {
		c.err = &Error{Line: c.line, Message: fmt.Sprintf(format, args...)}
	}
}

func (c *compiler) slot(name string) int {
	if _, known := c.slots[name]; !known {
		c.slots[name] = len(c.slots)
	}
	return c.slots[name]
}

func (c *compiler) words(tag parser.Token) *words {
	c.line = tag.SourceLoc.LineNo
	w := &words{compiler: c, source: strings.ReplaceAll(tag.Args, hidden, "%")}
	w.take()
	return w
}

func (c *compiler) nodes(parsed []parser.ASTNode) (nodes []node) {
	if c.depth++; c.depth > maxDepth {
		c.fail("tags are nested more than %d deep", maxDepth)
	}
	trims := func(i int, direction parser.TrimDirection) bool {
		if i < 0 || i == len(parsed) {
			return false
		}
		trim, ok := parsed[i].(*parser.ASTTrim)
		return ok && trim.TrimDirection == direction
	}
	for i := 0; i < len(parsed) && c.err == nil; i++ {
		switch n := parsed[i].(type) {
		case *parser.ASTText:
			s := n.Source
			if trims(i-1, parser.Right) {
				s = strings.TrimLeftFunc(s, unicode.IsSpace)
			}
			if trims(i+1, parser.Left) {
				s = strings.TrimRightFunc(s, unicode.IsSpace)
			}
			nodes = append(nodes, verbatimText(textOf(s, fromAuthor)))
		case *parser.ASTRaw:
			nodes = append(nodes, verbatimText(textOf(strings.ReplaceAll(strings.Join(n.Slices, ""), hidden, "{"), fromAuthor)))
		case *parser.ASTTag:
			nodes = append(nodes, located{n.SourceLoc.LineNo, c.tag(n.Token)})
		case *parser.ASTBlock:
			nodes = append(nodes, located{n.SourceLoc.LineNo, c.block(n)})
		}
	}
	c.depth--
	return nodes
}

func (c *compiler) tag(tag parser.Token) node {
	w := c.words(tag)
	defer w.end()
	switch tag.Name {
	case "echo":
		return echo{w.condition()}
	case "assign":
		slot := w.target()
		w.expect("=")
		return assign{slot, w.condition()}
	case "cycle":
		return w.cycle()
	case "break", "continue":
		if c.jumps++; c.loops == 0 {
			c.fail("%s is not inside a for", tag.Name)
		}
		if tag.Name == "break" {
			return leaveLoop
		}
		return nextTurn
	case "include", "render", "layout":
		c.fail("%s is not allowed: a template reads no files", tag.Name)
	default:
		c.fail("there is no tag %q", input.Excerpt(tag.Name))
	}
	return nil
}

// target reads the name of a variable that is given a value.
func (w *words) target() int {
	name := w.name()
	if name == recipientName {
		w.fail("the name %s is reserved", recipientName)
	}
	w.assigned = append(w.assigned, w.slot(name))
	return w.slot(name)
}

func (w *words) cycle() node {
	n := cycle{group: w.source, values: []expression{w.operand()}}
	if group := w.source[:w.done]; w.accept(":") {
		n = cycle{group: group, values: []expression{w.operand()}}
	}
	for w.accept(",") {
		n.values = append(n.values, w.operand())
	}
	return n
}

func (c *compiler) block(b *parser.ASTBlock) node {
	w, assigned, jumps := c.words(b.Token), len(c.assigned), c.jumps
	switch b.Name {
	case "if", "unless", "case":
		n := w.choice(b)
		n.assigns, n.jumps = c.assigned[assigned:], c.jumps > jumps
		return n
	case "for":
		n := w.loop(b)
		n.assigns = c.assigned[assigned:]
		return n
	case "capture":
		slot := w.target()
		w.end()
		return capture{slot, c.nodes(b.Body)}
	default:
		c.fail("there is no tag %q", b.Name)
		return nil
	}
}

func (w *words) choice(b *parser.ASTBlock) *choice {
	n, subject := new(choice), w.condition()
	w.end()
	switch body := w.nodes(b.Body); b.Name {
	case "if":
		n.branches = []branch{{b.SourceLoc.LineNo, []expression{subject}, body}}
	case "unless":
		n.branches = []branch{{b.SourceLoc.LineNo, []expression{negation{subject}}, body}}
	}
	for i, clause := range b.Clauses {
		if clause.Name == "else" {
			n.otherwise = w.otherwise(b.Clauses[i:])
			break
		}
		w := w.words(clause.Token)
		var tests []expression
		if clause.Name == "elsif" {
			tests = append(tests, w.condition())
		}
		for more := clause.Name == "when"; more; more = w.accept(",") || w.accept("or") {
			tests = append(tests, comparison{"==", subject, w.operand()})
		}
		w.end()
		n.branches = append(n.branches, branch{clause.SourceLoc.LineNo, tests, w.nodes(clause.Body)})
	}
	return n
}

// otherwise compiles the else that clauses start with, if there are any.
func (c *compiler) otherwise(clauses []*parser.ASTBlock) []node {
	if len(clauses) == 0 {
		return nil
	}
	if c.words(clauses[0].Token).end(); len(clauses) > 1 {
		c.fail("else is followed by %s", clauses[1].Name)
	}
	return c.nodes(clauses[0].Body)
}

func (w *words) loop(b *parser.ASTBlock) *loop {
	n := &loop{item: w.target(), turn: w.slot("forloop"), offset: literal{integer(0)}}
	w.assigned = w.assigned[:len(w.assigned)-1] // the item ends with the loop
	w.expect("in")
	n.subject = w.pipeline()
	for w.accept(","); slices.Contains([]string{"reversed", "limit", "offset"}, w.next); w.accept(",") {
		switch w.take() {
		case "reversed":
			n.reversed = true
		case "limit":
			w.expect(":")
			n.limit = w.operand()
		default:
			w.expect(":")
			n.offset = w.operand()
		}
	}
	w.end()
	jumps := w.jumps
	w.loops++
	n.body = w.nodes(b.Body)
	w.loops, w.jumps = w.loops-1, jumps
	n.otherwise = w.otherwise(b.Clauses)
	return n
}
