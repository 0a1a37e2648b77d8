package liquid_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	library "github.com/osteele/liquid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/template/liquid"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

const data = `{"no":"PO-7","price":12.50,"id":12345678901234567890,"n":3,"text_n":"3","yes":true,"off":false,"none":null,"void":"",
	"shop":"D'Arcy & Sons","订单号":"甲","order":{"no":"PO-8","b":2,"a":1},"tags":["b","A","c","b"],"nothing":[],
	"items":[{"name":"rim","qty":2,"price":0.10},{"name":"tyre","qty":10,"price":0.20,"sale":true},{"qty":1,"price":1}],
	"at":"2027-01-05T09:00:00+08:00","code":"{{ no }}{% include 'x' %}"}`

var now = time.Date(2027, 1, 2, 20, 0, 0, 0, time.FixedZone("", 8*3600))

// person has a name and perhaps a zone.
type person struct{ zone *time.Location }

func (p person) Zone() *time.Location { return p.zone }

func (person) Fields() map[string]any { return map[string]any{"name": "测试甲"} }

func prepare(t testing.TB, source, data string, who liquid.Recipient) (*liquid.Renderer, *liquid.Program) {
	t.Helper()
	program, failure := liquid.Compile(source)
	require.Nil(t, failure, "%.200s", source)
	variables, err := liquid.ParseObject(input.Object(data))
	require.NoError(t, err)
	return &liquid.Renderer{Data: variables, Recipient: who, Now: now}, program
}

func render(t *testing.T, source, data string, to liquid.Destination, who liquid.Recipient) liquid.Result {
	t.Helper()
	r, program := prepare(t, source, data, who)
	return r.Render(program, to)
}

// renders checks what each source gives.
func renders(t *testing.T, data string, to liquid.Destination, who liquid.Recipient, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		result := render(t, source, data, to, who)
		if assert.Nil(t, result.Err, source) {
			assert.Equal(t, want, result.Text, source)
		}
	}
}

func TestAgreesWithTheLibrary(t *testing.T) {
	const data = `{"s":"Hello, Wide World","n":7,"list":["b","A","c","b"],"people":[{"name":"x","age":30,"in":true},{"name":"y","age":4}]}`
	bindings := library.Bindings{"s": "Hello, Wide World", "n": 7, "list": []any{"b", "A", "c", "b"}, "people": []any{
		map[string]any{"name": "x", "age": 30, "in": true}, map[string]any{"name": "y", "age": 4},
	}}
	for _, source := range []string{
		`{{ s | upcase }} {{ s | downcase | capitalize }} {{ s | handleize }} {{ s | size }} {{ s.size }}`,
		`{{ s | append: "!" | prepend: n }} {{ s | remove: "l" }} {{ s | remove_first: "l" }} {{ s | remove_last: "l" }}`,
		`{{ s | replace: "W", "w" }} {{ s | replace_first: "W", "w" }} {{ s | replace_last: "W", "w" }} {{ s | replace_last: "?", "w" }}`,
		`{{ s | truncate: 8 }} {{ s | truncate: 8, "" }} {{ s | truncate: 17 }} {{ s | truncate: 1 }} {{ s | truncatewords: 2 }} {{ s | truncatewords: 1, "…" }}`,
		`{{ s | slice: 1 }} {{ s | slice: 1, 3 }} {{ s | slice: -5, 9 }} {{ s | slice: 99 }} {{ list | slice: 1, 2 | join }}`,
		`[{{ "  a " | strip }}][{{ "  a " | lstrip }}][{{ "  a " | rstrip }}][{{ "a\nb" | strip_newlines }}][{{ "a\nb" | newline_to_br }}]`,
		`{{ "<b>a</b>" | strip_html }} {{ "<a & b>" | escape }} {{ "&lt; <" | escape_once }} {{ "a b&c" | url_encode }} {{ "a+b%26" | url_decode }}`,
		`{{ s | split: " " | join: "/" }} {{ "a,,b,," | split: "," | size }} {{ "ab" | split: "" | last }}`,
		`{{ list | sort | join }} {{ list | sort_natural | join }} {{ list | uniq | reverse | join: "" }} {{ list | concat: list | size }}`,
		`{{ list[1] }} {{ list[-1] }} {{ list.first }} {{ list | last }} {{ list }} {{ list | json }} {{ people[0]["name"] }}`,
		`{{ people | map: "name" | join }} {{ people | sort: "age" | map: "name" | join }} {{ people | where: "in" | size }}`,
		`{{ people | where: "age", 4 | map: "name" }} {{ people | sum: "age" }} {{ people | map: "in" | compact | size }}`,
		`{{ n | plus: 1 | times: 3 | minus: 4 }} {{ n | divided_by: 2 }} {{ n | divided_by: 2.0 }} {{ n | modulo: 4 }} {{ -3 | abs }}`,
		`{{ 1.2 | ceil }} {{ -1.2 | floor }} {{ 2.5 | round }} {{ 1.256 | round: 2 }} {{ n | at_least: 9 }} {{ n | at_most: 9 }}`,
		`{{ n | pluralize: "one", "many" }} {{ 1 | pluralize: "one", "many" }} {{ false | default: 1 }} {{ false | default: 1, allow_false: true }}`,
		`{% if n > 7 %}a{% elsif n >= 7 and s contains "Wide" %}b{% else %}c{% endif %}{% unless list contains "z" %}d{% else %}e{% endunless %}`,
		`{% case n %}{% when 1, 7 %}a{% when 8 %}b{% else %}c{% endcase %}{% case s %}{% when "x" or "y" %}a{% else %}c{% endcase %}`,
		`{% for x in list limit: 2 offset: 1 %}{{ forloop.index }}{{ x }}{{ forloop.rindex0 }}{{ forloop.last }}{% endfor %}`,
		`{% for i in (1..n) reversed %}{% if i == 6 %}{% continue %}{% elsif i < 3 %}{% break %}{% endif %}{{ i }}{% cycle "a", "b" %}{% endfor %}`,
		`{% for i in (2..1) %}a{% else %}b{% endfor %}{% assign n = n | plus: 1 %}{% capture c %}<{{ n }}>{% endcapture %}{{ c }}{{ c | size }}`,
		"a \n{{- n -}}\n b {%- if n -%} c {%- endif %} d{% comment %}{% if %}{% endcomment %}{% raw %}{{ n }}{% if %}{% endraw %}",
	} {
		want, err := library.NewEngine().ParseAndRenderString(source, bindings)
		require.NoError(t, err, source)
		renders(t, data, liquid.Literal, person{}, map[string]string{source: want})
	}
}

func TestLanguage(t *testing.T) {
	renders(t, data, liquid.Literal, person{}, map[string]string{
		"{{ no\n | append: '\n%}' }}": "PO-7\n%}",
		"{{ code }}":                  "{{ no }}{% include 'x' %}",
		"{% raw %}{{ {%{% endraw %} }} 100% { x }{% # note %}":          "{{ {% }} 100% { x }",
		"{{ 订单号 }}{{ recipient.name }}":                                 "甲测试甲",
		"{% for p in order %}{{ p[0] }}={{ p[1] }} {% endfor %}":        "a=1 b=2 no=PO-8 ",
		"{{ order | json }}{{ items[0].price | json }}":                 `{"a":1,"b":2,"no":"PO-8"}0.10`,
		"{{ '测试甲' | slice: 0 }}{{ '测试甲'.size }}{{ id | slice: -4, 4 }}": "测37890",

		"{% if false and (false or true) %}a{% elsif (tags | size)==4 %}b{% endif %}":                                       "b",
		"{% for _ in tags limit: (n | minus: 1) offset: order.a %}{{ _ }}{% endfor %}{% assign subject = 1 %}{{ subject }}": "Ac1",
		"{% if void == empty and nothing == empty and ' ' == blank and off != nil %}a{% endif %}":                           "a",
		"{% for no in (1..2) %}{{ no }}{% endfor %}{{ no }}":                                                                "12PO-7",
		"{% for i in (1..1000000000) limit: 2 offset: 999999998 %}{{ i }} {% endfor %}":                                     "999999999 1000000000 ",
	})
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	renders(t, data, liquid.Literal, person{}, map[string]string{
		"{{ price }} {{ id }} {{ 1.10 }}":                                                       "12.50 12345678901234567890 1.10",
		"{{ id | plus: 1 }} {{ price | times: 2 }}":                                             "12345678901234567891 25.00",
		"{{ price | times: 0.8 }} {{ price | times: 0.85 }}":                                    "10.00 10.625",
		"{{ 0.1 | plus: 0.2 }} {{ items | sum: 'price' }}":                                      "0.3 1.30",
		"{{ 10 | divided_by: 3.0 }} {{ -7 | divided_by: 2 }}":                                   "3.3333333333 -4",
		"{{ 1.005 | round: 2 }} {{ -0.001 | round: 2 }}":                                        "1.01 0.00",
		"{{ text_n | plus: '1.5' }} {{ '1e3' | plus: 0 }}":                                      "4.5 1000",
		"{{ 19.9 | times: 3 }} {{ 1000000.1 | minus: 1000000 }}":                                "59.7 0.1",
		"{{ id | times: id }} {{ 0.00001 | times: 0.00001 }}":                                   "152415787532388367501905199875019052100 0.0000000001",
		"{{ items | sort: 'qty' | map: 'qty' | join }}":                                         "1 2 10",
		"{% case price %}{% when 12.5 %}a{% endcase %}{{ items | where: 'price', 0.1 | size }}": "a1",
		"{{ price == 12.5 }} {{ price > 9 }} {{ text_n == 3 }}":                                 "true true true",
		"{{ id == 12345678901234567891 }} {{ id > n }} {{ '10' < '9' }}":                        "false true true",
	})
}

func TestMissingVariableIsNamed(t *testing.T) {
	for source, name := range map[string]string{
		"{{ x }}":                                      "data.x",
		"{{ none }}":                                   "data.none",
		"{{ x | upcase }}":                             "data.x",
		"{{ x | size }}":                               "data.x",
		"{{ x | json }}":                               "data.x",
		"{{ no | append: x }}":                         "data.x",
		"{{ x | default: y }}":                         "data.y",
		"{{ order.x }}":                                "data.order.x",
		"{{ order.size }}":                             "data.order.size",
		"{{ order[x] }}":                               "data.x",
		"{{ x.y.z }}":                                  "data.x.y.z",
		"{{ none.y }}":                                 "data.none.y",
		"{{ no.y }}":                                   "data.no.y",
		"{{ tags[9] }}":                                "data.tags[9]",
		"{{ nothing | first }}":                        "data.nothing[0]",
		"{{ items | map: 'name' | join }}":             "data.items[*].name",
		"{{ items | map: 'name' }}":                    "data.items[*].name",
		"{{ items | sum: 'x' }}":                       "data.items[0].x",
		"{{ recipient.email }}":                        "recipient.email",
		"{{ recipient.station.name }}":                 "recipient.station.name",
		"{% assign y = x | plus: 1 %}{{ y }}":          "data.x",
		"{% assign o = order %}{{ o.x }}":              "data.order.x",
		"{% capture c %}{{ x }}{% endcapture %}":       "data.x",
		"{% for i in x %}{% else %}a{% endfor %}":      "data.x",
		"{% for i in (1..x) %}{% endfor %}":            "data.x",
		"{% for i in tags limit: x %}{% endfor %}":     "data.x",
		"{% for i in items %}{{ i.name }}{% endfor %}": "data.items[2].name",
		"{% if x > 1 %}{% endif %}":                    "data.x",
	} {
		if result := render(t, "\n"+source, data, liquid.Literal, person{}); assert.NotNil(t, result.Err, source) {
			assert.Equal(t, name, result.Err.Missing, source)
			assert.Equal(t, 2, result.Err.Line, source)
		}
	}
	renders(t, data, liquid.Literal, person{}, map[string]string{
		"{{ x | default: 'a' }}{{ x.y | upcase | default: 'b' }}{{ none | default: '' }}{{ void }}{{ void | default: 'c' }}": "abc",

		"{% if x %}{{ x }}{% endif %}{% unless x.y %}a{% endunless %}{% if x and x > 1 %}b{% endif %}": "a",
		"{% assign y = x %}{% if y == 'a' or y contains 'a' %}a{% elsif y == nil %}b{% endif %}":       "b",
		"{% case x %}{% when 1 %}a{% else %}b{% endcase %}":                                            "b",
	})
}

func TestBadValuesFail(t *testing.T) {
	for source, message := range map[string]string{
		"{{ order }}":                        "data.order is an object",
		"{{ no | plus: 1 }}":                 "needs numbers",
		"{{ '1e999999999' | plus: 1 }}":      "needs numbers",
		"{{ '1/3' | plus: 1 }}":              "needs numbers",
		"{{ n | divided_by: 0 }}":            "divides by zero",
		"{{ n | modulo: 0 }}":                "divides by zero",
		"{{ no > 1 }}":                       "can be ordered",
		"{% for i in no %}{% endfor %}":      "data.no is not a list",
		"{{ (1..1000000000).AsArray }}":      "is missing",
		"{{ no | truncatewords: 'a' }}":      "cannot work with its input",
		"{{ '%ff' | url_decode }}":           "no UTF-8",
		"{{ no | date: '%F' }}":              "needs a time",
		"{{ at | date: '%999999999Y' }}":     "width",
		"{{ at | date: '%F', 'Mars/Base' }}": "IANA zone",
		"{{ at | date: '%F', 'Local' }}":     "IANA zone",
		"{% for i in (1..id) %}{% endfor %}": "must be an integer",
	} {
		if result := render(t, source, data, liquid.Literal, person{}); assert.NotNil(t, result.Err, source) {
			assert.Contains(t, result.Err.Message, message, source)
			assert.NotContains(t, result.Err.Message, "PO-7", "a value may be sensitive")
		}
	}
}

func TestRefusedWhenCompiled(t *testing.T) {
	for source, message := range map[string]string{
		"{{ x ":                                "not closed",
		"{% if x ":                             "not closed",
		"{% raw %}":                            "not closed by endraw",
		"{% comment %}":                        "not closed by endcomment",
		"{% if x %}":                           "not closed by endif",
		"{% endif %}":                          "endif is not inside if",
		"{% %}":                                "no tag",
		"{{ }}":                                "syntax error",
		"{{ a b }}":                            `syntax error in "a b"`,
		"{{ 'a }}":                             "quote that is not closed",
		"{% if a = b %}{% endif %}":            "syntax error",
		"{% if a %}{% else if b %}{% endif %}": "syntax error",
		"{% for a in b %}{% elsif b %}{% endfor %}": "elsif is not inside if",
		"{% if false %}{{ x | shout }}{% endif %}":  `no filter "shout"`,
		"{% shout %}":                                                        `no tag "shout"`,
		"{% tablerow a in b %}{% endtablerow %}":                             `no tag "tablerow"`,
		"{% include 'liquid_test.go' %}":                                     "reads no files",
		"{% render 'liquid_test.go' %}":                                      "reads no files",
		"{% layout 'liquid_test.go' %}":                                      "reads no files",
		"{% break %}":                                                        "not inside for",
		"{% assign " + strings.Repeat("a", 201) + " = 1 %}":                  "too long",
		"{% assign recipient = 1 %}":                                         "reserved",
		"{{ " + strings.Repeat("(", 50_000) + " }}":                          "too long",
		strings.Repeat("{% if a %}", 40) + strings.Repeat("{% endif %}", 40): "deep",
	} {
		if _, err := liquid.Compile("{{ a\n}}\n" + source); assert.NotNil(t, err, "%.80s", source) {
			assert.Contains(t, err.Message, message, "%.80s", source)
			assert.Equal(t, 3, err.Line, "%.80s", source)
		}
	}
}

func TestDatesIgnoreTheHostsZone(t *testing.T) {
	chicago, err := input.Zone("", "America/Chicago")
	require.NoError(t, err)
	host := time.Local
	t.Cleanup(func() { time.Local = host })
	for _, time.Local = range []*time.Location{time.UTC, chicago} {
		renders(t, data, liquid.Literal, person{}, map[string]string{
			"{{ at | date: '%Y年%-m月%-d日 %H:%M' }}":                              "2027年1月5日 09:00",
			"{{ '2027-01-05T09:00:00-06:00' | date: '%H %z %Z' }}":              "09 -0600 ",
			"{{ at | date: '%H', 'UTC' }}":                                      "01",
			"{{ 1799110800 | date: '%F %H' }} {{ 1799110800000 | date: '%H' }}": "2027-01-05 09 09",
			"{{ 'now' | date: '%F %H' }}":                                       "2027-01-02 20",
		})
	}
	renders(t, data, liquid.Literal, person{chicago}, map[string]string{
		"{{ at | date: '%F %H' }} {{ at | date: '%H', 'Asia/Tokyo' }}":                "2027-01-04 19 10",
		"{{ '2027-01-05' | date: '%F' }} {{ '2027-01-05 09:00:00' | date: '%F %H' }}": "2027-01-05 2027-01-05 09",
	})
}

func TestStandInRefusesOnlyWhatIsCertain(t *testing.T) {
	renders(t, data, liquid.Literal, nil, map[string]string{
		"{{ recipient.name | upcase }} {{ recipient.attributes.n | plus: 1 }} {{ recipient.name | default: x }}": "[NAME] […] [name]",

		"{% if recipient.role == 'main' %}{{ x }}{% else %}b{% endif %}":                              "b",
		"{% if recipient.name %}a{% elsif x > 1 %}{{ x }}{% endif %}":                                 "a",
		"{% unless recipient.name %}{{ x }}{% endunless %}":                                           "[…]",
		"{% case recipient.role %}{% when 'main' %}{{ x }}{% when 'member' %}m{% endcase %}":          "[…]",
		"{% for t in recipient.attributes.tags %}{{ t }}{{ x }}{% endfor %}":                          "[…]",
		"{% if recipient.name %}{% assign y = x %}{% else %}{% assign y = 1 %}{% endif %}{{ y }}":     "[…]",
		"{% capture c %}{{ recipient.id }}{% endcapture %}{{ c | plus: 1 }}{{ order[recipient.id] }}": "[…][id]",
		"{% for i in items %}{% if recipient.name %}{% break %}{% endif %}{{ x }}{% endfor %}":        "[…]",
		"{% assign h = at | date: '%H' %}{% if h == '09' %}{{ x }}{% endif %}{{ h }}":                 "[…]09",
	})
	for _, source := range []string{
		"{{ recipient.name }}{{ x }}",
		"{{ no | truncatewords: recipient.name }}{{ x }}",
		"{{ recipient.name | append: x }}",
		"{% if recipient.name %}a{% endif %}{{ x }}",
		"{% for i in tags %}{% if recipient.name %}{% break %}{% endif %}{% endfor %}{{ x }}",
	} {
		if result := render(t, source, data, liquid.Literal, nil); assert.NotNil(t, result.Err, source) {
			assert.Equal(t, "data.x", result.Err.Missing, source)
		}
	}
}

// runaways are sources that would take too long or too much, given bulk.
func runaways() (sources map[string]string, bulk string) {
	var events []testbed.Object
	for i := range 1000 {
		events = append(events, testbed.Object{"title": fmt.Sprint("订单 ", i*7919%1000), "n": float64(i*7919%1000) + 0.25})
	}
	bulk = string(testbed.JSON(testbed.Object{
		"s": strings.Repeat("a <b> ", 10_000), "events": events, "long": strings.Repeat("9", 60) + "." + strings.Repeat("7", 60),
		"as": strings.Repeat("a", 200_000), "near": strings.Repeat("a", 60) + "b",
	}))
	sources = map[string]string{
		"nested":  "{% for a in events %}{% for b in events %}{% for c in events %}{% endfor %}{% endfor %}{% endfor %}",
		"list":    "{{ (1..1000000000) | join }}",
		"printed": "{{ (1..1000000000) }}",
		"square":  "{{ as | replace: 'a', as }}",
		"guessed": "{% if recipient.name %}{% for i in (1..1000000000) %}{% endfor %}{% endif %}",
	}
	for _, body := range []string{
		"", "x", "{{ s }}", "{% assign s = s | append: s %}", "{% capture s %}{{ s }}{{ s }}{% endcapture %}", "{% capture c %}{{ s }}{% endcapture %}",
		"{% assign events = events | concat: events %}", "{% assign s = s | replace: 'a', 'aa' %}", "{% assign s = s | json %}", "{% assign s = s | url_encode %}",
		"{% if as contains near %}{% endif %}", "{% if events == events %}{% endif %}", "{% if events contains 1 %}{% endif %}", "{% if long > 1 %}{% endif %}",
		"{% if recipient.name %}{{ x.y.z }}{% endif %}", "{% if events[as] or events[0][as] %}{% endif %}", "{% cycle '', '' %}",
	} {
		sources[body] = "{% for i in (1..1000000000) %}" + body + "{% endfor %}"
	}
	for _, value := range []string{
		"x.y.z", "s.size", "s | split: ''", "s | split: ' '", "as | split: near", "s | remove: 'a'", "s | upcase", "s | capitalize", "s | strip_html", "'' | strip_html",
		"s | handleize", "s | truncatewords", "s | escape", "s | raw", "s | slice: -1", "s | truncate: 50000", "as | remove_last: near", "s | newline_to_br",
		"events | sort: 'n'", "events | sort_natural: 'title'", "events | uniq", "events | map: 'x'", "events | where: 'n', 1", "events | json", "events | reverse",
		"events | map: 'title' | join", "events | sum: 'n'", "i | plus: 1", "long | times: long", "long | divided_by: 7.3", "long | modulo: 7.3",
		"i | date: '%F %T %c'", "i | date: '%F', 'Asia/Tokyo'",
	} {
		sources[value] = "{% for i in (1..1000000000) %}{% assign v = " + value + " %}{% endfor %}"
	}
	return sources, bulk
}

func TestRunawaysAreStopped(t *testing.T) {
	sources, bulk := runaways()
	for name, source := range sources {
		r, program := prepare(t, source, bulk, nil)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result := r.Render(program, liquid.Literal)
		runtime.ReadMemStats(&after)
		if assert.NotNil(t, result.Err, name) {
			assert.True(t, result.Err.Limit, "%s: %v", name, result.Err)
		}
		if !racing() {
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20), name)
		}
	}
}

// BenchmarkRunaways shows how well the counted work follows time: each takes until a limit.
func BenchmarkRunaways(b *testing.B) {
	sources, bulk := runaways()
	for name, source := range sources {
		b.Run(name, func(b *testing.B) {
			r, program := prepare(b, source, bulk, nil)
			for b.Loop() {
				r.Work = 0
				r.Render(program, liquid.Literal)
			}
		})
	}
}

func TestNoSourceBreaksTheRenderer(t *testing.T) {
	operands := strings.Fields(`no price id n none void order tags items nothing at x recipient.name forloop (1..n) -1 0 99 '' '测' "name" nil empty true items[1]`)
	filters := strings.Fields(`abs ceil compact first join last reverse size sort sort_natural uniq sum round raw escape json strip truncate upcase url_encode
		append: at_least: concat: date: default: divided_by: join: map: modulo: remove_last: round: slice: sort: split: sum: truncate: uniq: where:`)
	random := rand.New(rand.NewPCG(4, 4))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	frames := []string{
		"{{ %s }}", "{%% for i in %s %%}{{ i }}{%% endfor %%}", "{%% if (%s) contains tags %%}{%% endif %%}", "{%% if (%s) == items %%}{%% endif %%}",
		"{%% for i in tags %%}{%% capture no %%}*{{ %s }}{%% endcapture %%}{%% endfor %%}{{ no }}",
	}
	succeeded := 0
	for range 10_000 {
		value := pick(operands)
		for range random.IntN(4) {
			if value += " | " + pick(filters); strings.HasSuffix(value, ":") {
				value += pick(operands)
			}
		}
		source := fmt.Sprintf(pick(frames), value)
		result := render(t, source, data, liquid.Destination(random.IntN(4)), []liquid.Recipient{nil, person{}}[random.IntN(2)])
		if result.Err == nil {
			succeeded++
		} else {
			require.NotContains(t, result.Err.Message, "cannot be rendered", "%s panicked", source)
		}
		// Any part of a source is compiled or refused.
		cut := random.IntN(len(source))
		program, err := liquid.Compile(source[:cut] + source[cut+random.IntN(len(source)-cut):])
		require.NotEqual(t, program == nil, err == nil)
	}
	assert.Greater(t, succeeded, 3000)
}

// racing reports whether the race detector is on. It empties pools at random, so that what
// the libraries would reuse counts as allocated.
func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
