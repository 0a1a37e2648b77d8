package liquid

// filter is what follows a |. It is given nothing missing and nothing unknown.
type filter struct {
	least, most int // arguments
	apply       func(r *Renderer, v any, args []any) any
}

// filters lacks default, which is the one that sees what is missing.
var filters = map[string]filter{
	"abs":        {0, 0, absolute},
	"at_least":   bound(1),
	"at_most":    bound(-1),
	"ceil":       {0, 0, roundUp},
	"divided_by": arithmetic(dividedBy),
	"floor":      {0, 0, roundDown},
	"minus":      arithmetic(minus),
	"modulo":     arithmetic(modulo),
	"plus":       arithmetic(plus),
	"round":      {0, 1, round},
	"sum":        {0, 1, sum},
	"times":      arithmetic(times),

	"append":         {1, 1, func(r *Renderer, v any, args []any) any { return r.concat(r.text(v), r.text(args[0])) }},
	"capitalize":     standard("capitalize", 0, 2*scanWork),
	"downcase":       byRuns(standard("downcase", 0, 2*scanWork)),
	"handleize":      standard("handleize", 0, 2*regexpWork),
	"lstrip":         strip(true, false),
	"newline_to_br":  {0, 0, newlineToBreak},
	"pluralize":      {2, 2, pluralize},
	"prepend":        {1, 1, func(r *Renderer, v any, args []any) any { return r.concat(r.text(args[0]), r.text(v)) }},
	"remove":         {1, 1, replaceAll},
	"remove_first":   {1, 1, replaceFirst},
	"remove_last":    {1, 1, replaceLast},
	"replace":        {2, 2, replaceAll},
	"replace_first":  {2, 2, replaceFirst},
	"replace_last":   {2, 2, replaceLast},
	"rstrip":         strip(false, true),
	"split":          {1, 1, split},
	"strip":          strip(true, true),
	"strip_html":     standard("strip_html", 0, 2*regexpWork),
	"strip_newlines": {0, 0, stripNewlines},
	"truncate":       {0, 2, truncate},
	"truncatewords":  standard("truncatewords", 2, 2*scanWork),
	"upcase":         byRuns(standard("upcase", 0, 2*scanWork)),
	"url_decode":     standard("url_decode", 0, scanWork),

	"escape":      {0, 0, escape},
	"escape_once": {0, 0, escapeOnce},
	"raw":         {0, 0, raw},
	"safe":        {0, 0, raw},
	"url_encode":  {0, 0, urlEncode},

	"compact":      {0, 0, compact},
	"concat":       {1, 1, concatLists},
	"first":        end("first"),
	"join":         {0, 1, join},
	"last":         end("last"),
	"map":          {1, 1, func(r *Renderer, v any, args []any) any { return r.column(r.list(v), args) }},
	"reverse":      {0, 0, reverse},
	"size":         {0, 0, size},
	"slice":        {1, 2, slice},
	"sort":         sortBy(false),
	"sort_natural": sortBy(true),
	"uniq":         {0, 1, uniq},
	"where":        {1, 2, where},

	"date": {1, 2, date},
	"json": {0, 0, asJSON},
}

// argument returns an optional argument.
func argument(args []any, i int, otherwise any) any {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}

func asJSON(r *Renderer, v any, _ []any) any {
	b := r.appendJSON(nil, v)
	if !r.fits(len(b)) || !r.allocate(3*len(b)) {
		return text{}
	}
	return text{s: string(b)}
}
