package liquid

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/parser"

	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	maxDepth  = 32   // of nested tags
	maxName   = 200  // bytes, which the library hashes at each turn of a loop
	maxTokens = 1000 // of one tag, which the library evaluates by recursion

	identifier = `[\pL_][\pL\pM\p{Nd}_-]*\??`
	quoted     = `'[^']*'?|"(?:[^"\\]|\\(?s:.))*"?`
)

var (
	opening  = regexp.MustCompile(`\{[{%]-?`)
	tagParts = regexp.MustCompile(`(?s)^\s*(#|\w*)\s*(.*?)\s*$`)
	verbatim = map[string]*regexp.Regexp{"raw": regexp.MustCompile(`\{%-?\s*endraw\s*-?%\}`), "comment": regexp.MustCompile(`\{%-?\s*endcomment\s*-?%\}`)}
	target   = regexp.MustCompile(`(?s)^(` + identifier + `)\s*(=|in\b|$)(.*)`)
	token    = regexp.MustCompile(quoted + `|-?\d+(?:\.\d+)?|\.\.|(?:\.|\|\s*)?` + identifier + `:?|\S`)
	zoned    = regexp.MustCompile(`^\s*(?:` + quoted + `|[\w.]+)\s*,`)
	loop     = regexp.MustCompile(`^(.*?)((?: reversed| limit:| offset:).*|)$`)
	bound    = regexp.MustCompile(`(limit:|offset:) ([^ ]+)`)

	constants = map[string]any{"true": true, "false": false, "nil": nil, "null": nil, "empty": vacant(""), "blank": vacant(" \t\r\n")}
)

// operand is a variable, or else a constant. The rewritten source has _[i] in its place.
type operand struct {
	line     int
	variable string
	constant any
}

// block is an open tag, with what a way through it can change.
type block struct {
	name     string
	line     int
	assigned []string
	jumps    bool // it has a break or a continue for a loop around it
}

type compiler struct {
	Program
	out  strings.Builder
	line int
	open []*block
}

// Compile checks a source and prepares it. It finds the tags itself, because the library's
// scanner takes for text whatever it cannot match, such as a {{ }} that spans lines.
func Compile(source string) (*Program, *Error) {
	c := compiler{line: 1}
	err := attempt(&c.line, "has a syntax error", func() {
		for source != "" {
			rest := c.next(source)
			c.line, source = c.line+strings.Count(source[:len(source)-len(rest)], "\n"), rest
		}
		for _, b := range c.open {
			c.line = b.line
			check(false, b.name+" is not closed by end"+b.name)
		}
		var err error
		c.root, err = config.Compile(c.out.String(), parser.SourceLoc{Pathname: "template"})
		check(err == nil, "has a syntax error")
	})
	if err != nil {
		return nil, err
	}
	return new(c.Program), nil
}

// next rewrites the text or the tag that source starts with, and returns what follows it.
func (c *compiler) next(source string) (rest string) {
	at := opening.FindStringIndex(source)
	if at == nil || at[0] > 0 {
		text := source
		if at != nil {
			text, rest = source[:at[0]], source[at[0]:]
		}
		if rest != "" && source[at[1]-1] == '-' {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		c.emit("echo", c.operand("", markup(text)))
		return rest
	}
	closer, name := "%}", ""
	if source[1] == '{' {
		closer, name = "}}", "echo "
	}
	inside, rest, closed := strings.Cut(source[at[1]:], closer)
	check(closed, source[:2]+" is not closed by "+closer)
	inside, trim := strings.CutSuffix(inside, "-")
	if trim {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	}
	parts := tagParts.FindStringSubmatch(name + inside)
	if name = parts[1]; verbatim[name] == nil {
		c.tag(name, parts[2])
		return rest
	}
	at = verbatim[name].FindStringIndex(rest)
	check(at != nil, name+" is not closed by end"+name)
	if name == "raw" {
		c.emit("echo", c.operand("", markup(rest[:at[0]])))
	}
	if rest[at[1]-3] == '-' {
		return strings.TrimLeftFunc(rest[at[1]:], unicode.IsSpace)
	}
	return rest[at[1]:]
}

func (c *compiler) emit(name, args string) { c.out.WriteString("{%" + name + " " + args + " %}") }

func (c *compiler) operand(variable string, constant any) string {
	c.operands = append(c.operands, operand{c.line, variable, constant})
	return fmt.Sprintf("_[%d]", len(c.operands)-1)
}

func (c *compiler) tag(name, args string) {
	// The library would name neither the line of a clause nor the source as it was written.
	wrong := fmt.Sprintf("syntax error in %q", input.Excerpt(strings.TrimPrefix(name+" "+args, "echo ")))
	emit := func(name, selector, args string) {
		_, err := expressions.ParseStatement(selector, args)
		check(err == nil, wrong)
		c.emit(name, args)
	}
	assigned := func(operator string) (variable, rest string) {
		parts := target.FindStringSubmatch(args)
		check(parts != nil && parts[2] == operator, wrong)
		check(len(parts[1]) <= maxName, "has a variable whose name is too long")
		check(parts[1] != "recipient" && parts[1] != "forloop", parts[1]+" is reserved")
		for i := 0; i < len(c.open) && name != "for"; i++ {
			c.open[i].assigned = append(c.open[i].assigned, binding(parts[1]))
		}
		return binding(parts[1]), c.expression(parts[3], name == "for")
	}
	c.nest(name)
	switch name {
	case "#":
	case "echo":
		emit(name, "", c.expression(args, false))
	case "if", "elsif", "unless":
		emit(name, "", c.expression(args, false)+" and true") // which asks the value whether it is true
	case "case":
		emit("assign", expressions.AssignStatementSelector, "subject = "+c.expression(args, false))
		c.emit(name, "true")
	case "when":
		choices := c.expression(args, false)
		check(!strings.Contains(choices, "|apply"), wrong)
		emit(name, expressions.WhenStatementSelector, "(subject == "+strings.ReplaceAll(strings.ReplaceAll(choices, ",", " or "), " or ", " or subject == ")+")")
	case "assign":
		variable, e := assigned("=")
		emit(name, expressions.AssignStatementSelector, variable+" = (("+e+") | own: _)")
	case "capture":
		variable, _ := assigned("")
		c.emit(name, variable)
	case "for":
		variable, e := assigned("in")
		parts := loop.FindStringSubmatch(e)
		emit(name, expressions.LoopStatementSelector, variable+" in "+parts[1]+" | items: _"+bound.ReplaceAllString(parts[2], "$1 ($2 | integer)"))
		c.emit("step", "0")
	case "cycle":
		c.emit("step", fmt.Sprint(len(args)))
		emit(name, expressions.CycleStatementSelector, args)
	case "else", "break", "continue":
		check(args == "", wrong)
		c.emit("step", "0")
		c.emit(name, "")
	case "endif", "endunless", "endcase", "endfor", "endcapture":
		c.inside(name, strings.TrimPrefix(name, "end"))
		c.open = c.open[:len(c.open)-1]
		c.emit(name, "")
		c.emit("endguard", "")
	case "include", "render", "layout":
		check(false, name+" is not supported: a template reads no files")
	default:
		check(false, fmt.Sprintf("there is no tag %q", input.Excerpt(name)))
	}
}

func (c *compiler) inside(name string, parents ...string) {
	check(len(c.open) > 0 && slices.Contains(parents, c.open[len(c.open)-1].name), name+" is not inside "+strings.Join(parents, " or "))
}

// nest checks that a tag may stand here, and puts a guard around one that opens a block.
func (c *compiler) nest(name string) {
	switch name {
	case "if", "unless", "case", "for", "capture":
		check(len(c.open) < maxDepth, "nests its tags too deeply")
		c.open = append(c.open, &block{name: name, line: c.line})
		c.emit("guard", c.operand("", c.open[len(c.open)-1]))
	case "elsif":
		c.inside(name, "if")
	case "when":
		c.inside(name, "case")
	case "else":
		c.inside(name, "if", "unless", "case", "for")
	case "break", "continue", "cycle":
		for _, b := range slices.Backward(c.open) {
			if b.name == "for" {
				return
			}
			b.jumps = b.jumps || name != "cycle"
		}
		c.inside(name, "for")
	}
}

// binding is the library's name for a variable, which keeps the author's apart from ours.
func binding(variable string) string {
	if variable == "forloop" {
		return variable
	}
	return "v_" + variable
}

// expression rewrites a.b | f: 1 as _[0].b | apply: _[1], _[2]. Its grammar is left to the library.
func (c *compiler) expression(source string, inLoop bool) string {
	var out strings.Builder
	tokens := token.FindAllStringIndex(source, maxTokens)
	check(len(tokens) < maxTokens, "has a tag that is too long")
	for _, at := range tokens {
		t := source[at[0]:at[1]]
		constant, isConstant := constants[t]
		switch first := []rune(t)[0]; {
		case t == "and", t == "or", t == "contains":
			t = " " + t + " "
		case inLoop && (t == "reversed" || t == "limit:" || t == "offset:"):
			t = " " + t + " "
		case t == "allow_false:":
			t = ""
		case t == "(":
			t = "(("
		case t == ")": // on a range of its own, the library would let a template call Go methods
			t = ")|own:_)"
		case isConstant:
			t = c.operand("", constant)
		case len(t) > 1 && first == '|':
			name, hasArgs := strings.CutSuffix(strings.TrimSpace(t[1:]), ":")
			check(own[name] != nil || standard[name].IsValid(), fmt.Sprintf("there is no filter %q", input.Excerpt(name)))
			c.Personal = c.Personal || (name == "date" && !zoned.MatchString(source[at[1]:]))
			if t = "|apply:" + c.operand("", name); hasArgs {
				t += ","
			}
		case first == '"', first == '\'':
			s, err := expressions.EvaluateString(t, nil)
			check(err == nil, "has a quote that is not closed")
			t = c.operand("", s)
		case isDigit(t[0]), len(t) > 1 && first == '-' && isDigit(t[1]):
			t = c.operand("", json.Number(t))
		case unicode.IsLetter(first) || first == '_':
			check(!strings.HasSuffix(t, ":"), fmt.Sprintf("there is no option %q", input.Excerpt(t)))
			c.Personal = c.Personal || t == "recipient"
			t = c.operand(t, nil)
		case first == '.': // or the next operand would become part of this name
			t += "\t"
		}
		out.WriteString(t)
	}
	return out.String()
}
