package liquid_test

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/template/liquid"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestHTMLIsEscapedOnce(t *testing.T) {
	const data, once = `{"v":"<i>&","lines":"a<\nb","list":["<","&"]}`, "&lt;i&gt;&amp;"
	const captured = "{% capture c %}<b>{{ v }}</b>{% endcapture %}"
	renders(t, data, liquid.HTML, person{}, map[string]string{
		"<b>{{ v }}</b>":                                           "<b>" + once + "</b>",
		"{{ v | escape }}":                                         once,
		"{{ v | escape | escape }}":                                once,
		"{{ v | escape | raw }}":                                   once,
		"{{ lines | escape | replace: 'b', 'c' | raw }}":           "a&lt;\nc",
		"{{ v | escape | capitalize | raw }}":                      once,
		"{{ v | raw | escape }}":                                   once,
		"{{ '&lt;i>&' | escape_once }}":                            once,
		"{{ v | raw }}{{ v | safe }}":                              "<i>&<i>&",
		"{{ v | truncate: 2, '' }}{{ v | size }}":                  "&lt;i4",
		"{{ '<hr>' | raw | append: v }}":                           "<hr>" + once,
		"{{ lines | newline_to_br }}":                              "a&lt;<br />b",
		"{% assign br = '<br>' | raw %}{{ list | join: br }}":      "&lt;<br>&amp;",
		captured + "{{ c }}":                                       "<b>" + once + "</b>",
		captured + "{{ c | raw }}":                                 "<b>" + once + "</b>",
		captured + "{{ c | strip | append: v }}":                   "<b>" + once + "</b>" + once,
		captured + "{{ c | upcase }}":                              "&lt;B&gt;&lt;I&gt;&amp;&lt;/B&gt;",
		captured + "{{ c | escape }}":                              "&lt;b&gt;" + once + "&lt;/b&gt;",
		captured + "{% capture d %}{{ c }}{% endcapture %}{{ d }}": "<b>" + once + "</b>",
	})
	renders(t, data, liquid.Literal, person{}, map[string]string{captured + "{{ c }}{{ v | escape }}": "<b><i>&</b>" + once})
}

func TestURLValuesAreEncoded(t *testing.T) {
	const data, encoded = `{"v":"a b/c?d=1&e#单","link":"https://example.com/a?b=1&c=%20","base":"https://example.com"}`, "a%20b%2Fc%3Fd%3D1%26e%23%E5%8D%95"
	renders(t, data, liquid.URL, person{}, map[string]string{
		"/o/{{ v }}?q={{ v }}":                             "/o/" + encoded + "?q=" + encoded,
		"/o?q={{ 'a&b' | url_encode }}":                    "/o?q=a%26b",
		"{{ link }}":                                       "https://example.com/a?b=1&c=%20",
		"{% if link %}{{ link }}{% else %}/{% endif %}":    "https://example.com/a?b=1&c=%20",
		"{{ base | raw }}/{{ v }}":                         "https://example.com/" + encoded,
		"{{ v }}{{ v }}":                                   encoded + encoded,
		"{% capture u %}/o/{{ v }}{% endcapture %}{{ u }}": "/o/" + encoded,
		"{% capture u %}{{ link }}{% endcapture %}{{ u }}": "https://example.com/a?b=1&c=%20",
	})
}

func markdown(t *testing.T, source, value string) string {
	t.Helper()
	result := render(t, source, string(testbed.JSON(testbed.Object{"v": value})), liquid.Markdown, person{})
	require.Nil(t, result.Err)
	return result.Text
}

func TestMarkdownLeavesOrdinaryValuesAlone(t *testing.T) {
	for _, value := range []string{
		"PO-7", "12.50", "-5", "+8613800000001", "采购单已关闭，请查看（详情）！", "2027-01-05 09:00:00", "order_no", "D'Arcy & Sons", "#12", "9:00~18:00",
		"10*20", "a < b > c", "50% (net)", "a\nb", "@all",
	} {
		assert.Equal(t, value, markdown(t, "{{ v }}", value))
	}
}

func TestMarkdownValuesFitTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"{{ v }}", "**a** [b](c) <d>", `\*\*a\*\* \[b\]\(c) &lt;d>`},
		{"{{ v | raw }}", "**a**", "**a**"},
		{"{{ v | escape }}", "<a> & b", "&lt;a> & b"},
		{"[a]({{ v }})", "https://example.com/a_b?c=(d) e", "[a](https://example.com/a_b?c=%28d%29%20e)"},
		{"[a](/o/{{ v }}) {{ v }}", "a/b c", "[a](/o/a%2Fb%20c) a/b c"},
		{"[a](/o?q={{ v | url_encode }})", "a&b", "[a](/o?q=a%26b)"},
		{"https://example.com/{{ v }} {{ v }}", "a b", "https://example.com/a%20b a b"},
		{"`{{ v }}`", "a*b*`c", "`a*b*｀c`"},
		{"```\n{{ v }}\n```\n{{ v }}", "# a\n```", "```\n# a\n｀｀｀\n```\n\\# a\n&#96;&#96;&#96;"},
		{`<font color="{{ v }}">`, `"><b`, `<font color="&#34;&gt;&lt;b">`},
		{"| {{ v }} |", "a|b\nc", `| a\|b c |`},
	} {
		assert.Equal(t, c[2], markdown(t, c[0], c[1]))
	}
}

func TestMarkdownValuesStayText(t *testing.T) {
	pieces := []string{
		"*", "**", "_", "__", "~", "~~", "`", "```", "[", "]", "(", ")", "](", "!", "<", ">", "<b>", "<!--", "&", "&amp;", "&#42;", "#", "# ", "-", "- ", "---", "+ ",
		"=", "===", "|", ":", ":-", "1", "1.", "1) ", ".", `\`, " ", "    ", "\t", "\n", "\n\n", "\r", "a", "单", "www.example.com", "https://example.com", "a@example.com", "@",
	}
	tags, paragraphs := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`</?(p|br/?)>`)
	show := func(source, value string) (elements []string, shown string) {
		safe, err := inbox.SafeHTML(markdown(t, source, value), inbox.Markdown)
		require.NoError(t, err)
		safe = paragraphs.ReplaceAllString(safe, "")
		return tags.FindAllString(safe, -1), strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(safe, ""))), "")
	}
	random := rand.New(rand.NewPCG(7, 7))
	for _, source := range []string{
		"{{ v }}", "x\n{{ v }}\ny", "x {{ v }} y {{ v }}", "# x {{ v }}", "- {{ v }}", "> {{ v }}", "1. {{ v }}", "**x** {{ v }}", "[x]{{ v }}[y](/y)",
		"| x | y |\n|---|---|\n| {{ v }} | z |", "<div>{{ v }}</div>", "x ` {{ v }}",
		"x ``{{ v }}` y", "x `{{ v }}`` y", "```x``` {{ v }}", "\\`x {{ v }}`",
	} {
		wantElements, wantShown := show(source, "QQ")
		for range 1000 {
			var value string
			for range 1 + random.IntN(5) {
				value += pieces[random.IntN(len(pieces))]
			}
			elements, shown := show(source, value)
			require.Equal(t, wantElements, elements, "%q in %q", value, source)
			require.Equal(t, strings.ReplaceAll(wantShown, "QQ", strings.Join(strings.Fields(value), "")), shown, "%q in %q", value, source)
		}
	}
}
