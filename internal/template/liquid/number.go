package liquid

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// number is a number as it was written, so that printing it loses no digit.
type number string

const (
	maxDigits      = 64 // of a number in arithmetic, on either side of its point
	quotientPlaces = 10
)

func integer(n int) number { return number(strconv.Itoa(n)) }

// numeral returns what may be read as a number in v, or "".
func numeral(v any) string {
	var s string
	switch v := v.(type) {
	case number:
		s = string(v)
	case text:
		s = v.s
	}
	if len(s) > 2*maxDigits {
		return ""
	}
	return strings.TrimSpace(s)
}

// decimal is an exact number, and the places after the point that it is shown with.
type decimal struct {
	*big.Rat
	places int
}

func digitsOnly(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return c < '0' || c > '9' })
}

func (r *Renderer) parseDecimal(s string) (d decimal, ok bool) {
	// big.Rat alone would also take fractions, other bases and exponents of any size.
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(s), "e")
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	if whole == "" || !digitsOnly(whole) || !digitsOnly(fraction) {
		return d, false
	}
	shift, err := 0, error(nil)
	if scaled {
		shift, err = strconv.Atoi(exponent)
	}
	if err != nil || shift > maxDigits-len(whole) || shift < len(fraction)-maxDigits || !r.spend(numberWork+6*scanWork*(len(s)+max(shift, -shift))) {
		return d, false
	}
	d.Rat, ok = new(big.Rat).SetString(s)
	d.places = max(len(fraction)-shift, 0)
	return d, ok
}

// decimal reads an operand. After a failure it is zero.
func (r *Renderer) decimal(v any) decimal {
	d, ok := r.parseDecimal(numeral(v))
	if r.need(v) && !ok {
		r.fail("arithmetic needs numbers, of up to %d digits", maxDigits)
	}
	if r.err != nil {
		return decimal{Rat: new(big.Rat)}
	}
	return d
}

// integer reads a count or a position.
func (r *Renderer) integer(v any) int {
	const most = 1 << 53 // so that sums and differences cannot overflow
	n, err := strconv.Atoi(numeral(v))
	if r.need(v) && (err != nil || n > most || n < -most) {
		r.fail("a count, a position or the end of a range must be an integer")
	}
	if r.err != nil {
		return 0
	}
	return n
}

func (r *Renderer) compareNumbers(a, b string) (order int, ok bool) {
	if a == "" || b == "" {
		return 0, false
	}
	r.spend(stepWork)
	if x, ok := small(a); ok {
		if y, ok := small(b); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, isX := r.parseDecimal(a)
	y, isY := r.parseDecimal(b)
	if !isX || !isY {
		return 0, false
	}
	return x.Cmp(y.Rat), true
}

// small reads a number that is short enough for a float64 to tell it from any other.
func small(s string) (float64, bool) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(s, "-"), ".")
	if len(s) > 15 || whole == "" || !digitsOnly(whole) || !digitsOnly(fraction) {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}

// show rounds n to most places, halves away from zero, and drops zeros beyond least.
func show(n *big.Rat, least, most int) number {
	s := n.FloatString(most)
	for ; most > least && s[len(s)-1] == '0'; most-- {
		s = s[:len(s)-1]
	}
	if s = strings.TrimSuffix(s, "."); strings.Trim(s, "-0.") == "" {
		s = strings.TrimPrefix(s, "-")
	}
	return number(s)
}

func floor(n *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(n.Num(), n.Denom())) }

// arithmetic makes a filter of an operation. Its result has the places of the longer
// operand, so that 12.50 times 2 is 25.00, and more only where they are not zero.
func arithmetic(operate func(r *Renderer, a, b decimal) *big.Rat) filter {
	return filter{1, 1, func(r *Renderer, v any, args []any) any {
		a, b := r.decimal(v), r.decimal(args[0])
		return show(operate(r, a, b), max(a.places, b.places), max(a.places+b.places, quotientPlaces))
	}}
}

func plus(_ *Renderer, a, b decimal) *big.Rat  { return a.Add(a.Rat, b.Rat) }
func minus(_ *Renderer, a, b decimal) *big.Rat { return a.Sub(a.Rat, b.Rat) }
func times(_ *Renderer, a, b decimal) *big.Rat { return a.Mul(a.Rat, b.Rat) }

func quotient(r *Renderer, a, b decimal) *big.Rat {
	if b.Sign() == 0 {
		r.fail("divides by zero")
		return b.Rat
	}
	return new(big.Rat).Quo(a.Rat, b.Rat)
}

// dividedBy rounds down if both are integers, as Liquid does.
func dividedBy(r *Renderer, a, b decimal) *big.Rat {
	if a.places+b.places == 0 {
		return floor(quotient(r, a, b))
	}
	return quotient(r, a, b)
}

func modulo(r *Renderer, a, b decimal) *big.Rat {
	whole := floor(quotient(r, a, b))
	return a.Sub(a.Rat, whole.Mul(whole, b.Rat))
}

// bound makes at_least, for the sign 1, and at_most.
func bound(sign int) filter {
	return filter{1, 1, func(r *Renderer, v any, args []any) any {
		if r.decimal(args[0]).Cmp(r.decimal(v).Rat) == sign {
			v = args[0]
		}
		return number(numeral(v))
	}}
}

func absolute(r *Renderer, v any, _ []any) any {
	d := r.decimal(v)
	return show(d.Abs(d.Rat), d.places, d.places)
}

func roundDown(r *Renderer, v any, _ []any) any { return show(floor(r.decimal(v).Rat), 0, 0) }

func roundUp(r *Renderer, v any, _ []any) any {
	d := r.decimal(v)
	return show(d.Neg(floor(d.Neg(d.Rat))), 0, 0)
}

func round(r *Renderer, v any, args []any) any {
	d, places := r.decimal(v), r.integer(argument(args, 0, integer(0)))
	if places < 0 {
		r.fail("round takes no negative number of places")
	}
	places = max(min(places, d.places), 0)
	return show(d.Rat, places, places)
}

func sum(r *Renderer, v any, args []any) any {
	total, places := new(big.Rat), 0
	for _, item := range r.column(r.list(v), args) {
		if isMissing(item) {
			return item
		}
		d := r.decimal(item)
		if r.err != nil {
			break
		}
		total, places = total.Add(total, d.Rat), max(places, d.places)
	}
	return show(total, places, places)
}
