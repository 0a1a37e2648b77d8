package liquid

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	numberWork     = 1500
	quotientPlaces = 10
)

var numeral = regexp.MustCompile(`^[-+]?\d{1,64}(\.\d{1,64})?([eE][-+]?\d\d?)?$`)

func (v *value) numeric() bool {
	v.r.spend(6 * byteWork * min(len(v.text()), 200))
	return numeral.MatchString(v.text())
}

func (v *value) number() decimal.Decimal {
	v.r.spend(numberWork)
	check(v.numeric(), "arithmetic needs numbers, with at most 64 digits on either side of the point")
	return decimal.RequireFromString(v.text())
}

// written has all the places of d, and no exponent.
func written(d decimal.Decimal) json.Number { return json.Number(d.StringFixed(max(0, -d.Exponent()))) }

// compare orders two texts as text, and anything beside a number as a number.
func compare(a, b *value) (order int, ok bool) {
	s, t := a.text(), b.text()
	if a.r.spend(stepWork + min(len(s), len(t))); s == t || (!is[json.Number](a) && !is[json.Number](b)) {
		return strings.Compare(s, t), a.scalar() && b.scalar()
	}
	if !a.numeric() || !b.numeric() {
		return 0, false
	}
	x, _ := strconv.ParseFloat(s, 64)
	y, _ := strconv.ParseFloat(t, 64)
	if x == y { // floats are quick, but cannot tell long ids apart
		return a.number().Cmp(b.number()), true
	}
	return cmp.Compare(x, y), true
}

// arithmetic replaces one of the library's filters, which compute in floats. A result has
// the places of its longer operand, and more where they are not zero.
func arithmetic(f func(a, b decimal.Decimal) decimal.Decimal) filter {
	return func(v *value, args []*value) any {
		a, b := v.number(), args[0].number()
		result, places := f(a, b), max(0, -a.Exponent(), -b.Exponent())
		if result.Round(places).Equal(result) {
			return json.Number(result.StringFixed(places))
		}
		return json.Number(result.String())
	}
}

func dividedBy(a, b decimal.Decimal) decimal.Decimal {
	if check(!b.IsZero(), "divides by zero"); a.Exponent() < 0 || b.Exponent() < 0 {
		return a.DivRound(b, quotientPlaces)
	}
	return a.Sub(modulo(a, b)).DivRound(b, 0)
}

func modulo(a, b decimal.Decimal) decimal.Decimal {
	check(!b.IsZero(), "divides by zero")
	return a.Mod(b).Add(b).Mod(b) // with the sign of b
}

func round(v *value, args []*value) any {
	places := 0
	if len(args) > 0 {
		places = min(max(args[0].Int(), -64), 64)
	}
	return json.Number(v.number().StringFixed(int32(places)))
}
