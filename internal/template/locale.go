package template

import (
	"slices"

	"golang.org/x/text/language"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// locale is a language tag, reduced to what variants are chosen by. One that has a
// region has its script too, so zh-CN and zh-Hans-CN are the same.
type locale struct {
	language language.Base
	script   language.Script
	region   language.Region
}

// fallbacks returns the locales that suit a reader, the best first: the tag itself, its
// likeliest full form, its script, its language. It is empty if name is no tag.
func fallbacks(name string) []locale {
	tag, err := language.Parse(name)
	base, script, region := tag.Raw()
	if err != nil || base == (language.Base{}) {
		return nil
	}
	likelyScript, _ := tag.Script()
	likelyRegion, _ := tag.Region()
	own := locale{base, script, region}
	if region != (language.Region{}) {
		own.script = likelyScript
	}
	return slices.Compact([]locale{own, {base, likelyScript, likelyRegion}, {language: base, script: likelyScript}, {language: base}})
}

// includes reports whether l is other, or says the same and less.
func (l locale) includes(other locale) bool {
	return l == other || l == locale{language: other.language, script: other.script} || l == locale{language: other.language}
}

func badLocale(field string) error {
	return fault.Field(field, "invalid_value", "must be a language tag, such as zh-CN or en")
}
