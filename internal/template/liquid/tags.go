package liquid

import (
	"io"
	"strconv"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/render"
	"github.com/osteele/liquid/tags"
)

type tag = func(io.Writer, render.Context) error

// config has the library's tags, and the tags and filters that Compile writes.
var config = func() render.Config {
	c := render.NewConfig()
	tags.AddStandardTags(&c)
	c.AddTag("echo", func(args string) (tag, error) { return withValue(args, echo) })
	c.AddBlock("guard").Compiler(func(node render.BlockNode) (tag, error) { return withValue(node.Args, guard) })
	c.AddTag("step", func(args string) (tag, error) {
		bytes, err := strconv.Atoi(args)
		return func(_ io.Writer, ctx render.Context) error {
			renderer(ctx).spend(2*stepWork + bytes*byteWork)
			return nil
		}, err
	})
	c.AddFilter("apply", apply)
	c.AddFilter("own", func(v any, root *value) any { return root.r.filtered(v) })
	c.AddFilter("items", func(v any, root *value) any { return root.r.filtered(v).items() })
	c.AddFilter("integer", (*value).Int)
	return c
}()

func renderer(ctx render.Context) *Renderer {
	root, _ := ctx.Get("_").(*value)
	root.r.bindings = ctx.Bindings()
	return root.r
}

func withValue(source string, run func(io.Writer, render.Context, *value) error) (tag, error) {
	e, err := expressions.Parse(source)
	return func(w io.Writer, ctx render.Context) error {
		r := renderer(ctx)
		v, err := ctx.Evaluate(e)
		if err != nil {
			return err
		}
		return run(w, ctx, r.wrap(v, ""))
	}, err
}

func echo(w io.Writer, _ render.Context, v *value) error {
	s := string(v.markup())
	if v.guess {
		s += guessMark
	}
	v.r.spend(stepWork + len(s)*byteWork)
	_, err := io.WriteString(w, s)
	return err
}

// guard runs a block. If a stand-in chose the way through it, a failure inside proves
// nothing, and whatever the block could have assigned is a guess from then on.
func guard(w io.Writer, ctx render.Context, v *value) (err error) {
	r, before := v.r, v.r.doubt
	r.spend(2 * stepWork)
	if r.try("cannot be rendered", &r.doubt, func() { err = ctx.RenderChildren(w) }) {
		_, err = io.WriteString(w, placeholder+guessMark)
	}
	if b, _ := v.v.(*block); r.doubt {
		for _, variable := range b.assigned {
			r.spend(stepWork)
			known := r.wrap(ctx.Get(variable), "")
			if known.v == nil {
				known = r.wrap(placeholder, "")
			}
			ctx.Set(variable, &value{r, known.v, known.at, true})
		}
		r.doubt = before || b.jumps
	}
	return err
}
