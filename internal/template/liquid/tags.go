package liquid

// node is a tag, or the text between tags.
type node interface{ run(r *Renderer) flow }

// flow says how to go on after a node. As a node, it is break or continue.
type flow int

const (
	proceed flow = iota
	nextTurn
	leaveLoop
	// inDoubt leaves a loop whose course depends on a stand-in.
	inDoubt
)

func (f flow) run(*Renderer) flow { return f }

func (r *Renderer) run(nodes []node) flow {
	for i := 0; i < len(nodes) && r.spend(stepWork); i++ {
		if f := nodes[i].run(r); f != proceed {
			return f
		}
	}
	return proceed
}

// located is a tag and its line.
type located struct {
	line int
	tag  node
}

func (n located) run(r *Renderer) flow {
	r.line = n.line
	return n.tag.run(r)
}

type verbatimText text

func (n verbatimText) run(r *Renderer) flow {
	r.write(&r.out, text(n))
	return proceed
}

type echo struct{ value expression }

func (n echo) run(r *Renderer) flow {
	r.write(&r.out, r.text(n.value.evaluate(r)))
	return proceed
}

type assign struct {
	slot  int
	value expression
}

func (n assign) run(r *Renderer) flow {
	r.vars[n.slot] = n.value.evaluate(r)
	return proceed
}

type capture struct {
	slot int
	body []node
}

func (n capture) run(r *Renderer) flow {
	start, parts, marked, guesses := len(r.out.s), r.out.parts, r.out.marked, r.guesses
	r.out.marked = false
	f := r.run(n.body)
	if r.spend(filterWork) && r.allocate(2*(len(r.out.s)-start)) {
		t := text{string(r.out.s[start:]), string(r.out.origins[start:])}
		if r.to == URL && r.out.parts == parts+1 && !r.out.marked {
			t.origins = "" // one value, which may yet be the whole url
		}
		if r.vars[n.slot] = t; r.guesses > guesses {
			r.vars[n.slot] = unknown{t}
		}
	}
	r.out.cut(start)
	r.out.parts, r.out.marked = parts, marked
	return f
}

type cycle struct {
	group  string
	values []expression
}

func (n cycle) run(r *Renderer) flow {
	if r.cycles == nil {
		r.cycles = map[string]int{}
	}
	r.spend(stepWork + len(n.group))
	at := r.cycles[n.group]
	r.cycles[n.group]++
	return echo{n.values[at%len(n.values)]}.run(r)
}

// choice is if, unless and case.
type choice struct {
	branches  []branch
	otherwise []node
	assigns   []int // the slots that it may set
	jumps     bool  // whether it holds a break or a continue
}

// branch is taken if any of its tests holds.
type branch struct {
	line  int
	tests []expression
	body  []node
}

func (n *choice) run(r *Renderer) flow {
	// For a stand-in, the bodies that some recipient might get.
	var possible [][]node
	body := n.otherwise
	for _, b := range n.branches {
		v := b.holds(r)
		if len(possible) > 0 && r.forgive() {
			continue // only some recipients come this far
		}
		if isUnknown(v) {
			possible = append(possible, b.body)
		} else if truthy(v) || r.err != nil {
			body = b.body
			break
		}
	}
	if len(possible) == 0 {
		return r.run(body)
	}
	if r.guess(append(possible, body), n.assigns); n.jumps {
		return inDoubt
	}
	return proceed
}

func (b branch) holds(r *Renderer) any {
	r.line = b.line
	for i := 0; i < len(b.tests) && r.spend(stepWork); i++ {
		if v := b.tests[i].evaluate(r); truthy(v) {
			return v
		}
	}
	return false
}

// guess runs the first of several bodies that succeeds, and so fails only if every
// recipient would. What they assign is unknown afterwards.
func (r *Renderer) guess(bodies [][]node, assigns []int) {
	r.guesses++
	start := len(r.out.s)
	for i, body := range bodies {
		r.run(body)
		if r.forget(assigns); i == len(bodies)-1 || !r.forgive() {
			return
		}
		r.out.cut(start)
	}
}

// forgive drops a failure other than a limit, and reports whether it did.
func (r *Renderer) forgive() bool {
	if r.err == nil || r.err.Limit {
		return false
	}
	r.err = nil
	r.spend(numberWork) // for having worded it
	return true
}

func (r *Renderer) forget(slots []int) {
	r.spend(stepWork * len(slots))
	for _, slot := range slots {
		r.vars[slot] = placeholder("…").resembling(r.vars[slot])
	}
}

type loop struct {
	item, turn    int // slots
	subject       expression
	offset, limit expression // limit may be nil
	reversed      bool
	body          []node
	otherwise     []node
	assigns       []int
}

func (n *loop) run(r *Renderer) flow {
	subject, offset, limit := n.subject.evaluate(r), n.offset.evaluate(r), any(nil)
	if n.limit != nil {
		limit = n.limit.evaluate(r)
	}
	lacking := absent(subject, offset, limit)
	if !r.need(lacking) || !r.spend(filterWork) {
		return proceed
	}
	outerItem, outerTurn := r.vars[n.item], r.vars[n.turn]
	defer func() { r.vars[n.item], r.vars[n.turn] = outerItem, outerTurn }()
	if lacking != nil {
		r.vars[n.item], r.vars[n.turn] = lacking, lacking
		r.guess([][]node{n.body, n.otherwise}, n.assigns)
		return proceed
	}

	length, item := r.sequence(subject)
	first := min(max(r.integer(offset), 0), length)
	t := &turn{length: length - first, parent: outerTurn}
	if limit != nil {
		t.length = min(t.length, r.integer(limit))
	}
	if t.length <= 0 {
		return r.run(n.otherwise)
	}
	for r.vars[n.turn] = t; t.index < t.length && r.spend(2*stepWork); t.index++ {
		if n.reversed {
			r.vars[n.item] = item(first + t.length - 1 - t.index)
		} else {
			r.vars[n.item] = item(first + t.index)
		}
		f := r.run(n.body)
		if f == inDoubt {
			r.forget(n.assigns)
		}
		if f >= leaveLoop {
			break
		}
	}
	return proceed
}

// sequence returns what a loop goes over. An object gives pairs of name and value.
func (r *Renderer) sequence(v any) (length int, item func(int) any) {
	switch v := v.(type) {
	case span:
		return v.length, func(i int) any { return integer(v.first + i) }
	case *Object:
		return len(r.opened(v).members), func(i int) any {
			r.allocate(6 * itemBytes)
			return []any{text{s: v.members[i].name}, v.members[i].value}
		}
	default:
		items := r.list(v)
		if r.is(v, "empty") {
			items = nil
		}
		return len(items), func(i int) any { return items[i] }
	}
}
