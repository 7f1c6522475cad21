package decimal

import (
	"errors"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type operand struct {
	dec   Dec
	scale int
	exact *big.Rat
}

func drawOperand(t *rapid.T) operand {
	digits := rapid.StringMatching(`-?([0-9]{1,38}|[09]{1,38}|[0-9]{36,38})`).Draw(t, "digits")
	d, err := Parse([]byte(digits), MaxPrecision, 0)
	if err != nil {
		t.Fatal(err)
	}
	scale := rapid.IntRange(0, MaxPrecision).Draw(t, "scale")
	whole, _ := new(big.Int).SetString(digits, 10)
	return operand{d, scale, new(big.Rat).SetFrac(whole, tenTo(scale))}
}

func tenTo(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// rounded is the text of x as a DECIMAL(38, scale), or "overflow".
func rounded(x *big.Rat, scale int) string {
	text := x.FloatString(scale)
	significant := strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0")
	if len(significant) > MaxPrecision {
		return "overflow"
	} else if significant == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// to38Digits rounds x to 38 significant digits.
func to38Digits(x *big.Rat) *big.Rat {
	text := strings.TrimPrefix(x.FloatString(200), "-")
	first := strings.IndexAny(text, "123456789")
	point := strings.Index(text, ".")
	places := MaxPrecision - (point - first)
	if first > point {
		places--
	}
	if first < 0 || places < 0 {
		return x
	}
	r, _ := new(big.Rat).SetString(x.FloatString(places))
	return r
}

func TestArithmeticAgreesWithExactFractions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			a := drawOperand(t)
			b := drawOperand(t)
			scale := rapid.IntRange(0, MaxPrecision).Draw(t, "result scale")
			check := func(name string, op func(Dec, int, Dec, int, int, int) (Dec, bool), want *big.Rat) {
				got := "overflow"
				if d, ok := op(a.dec, a.scale, b.dec, b.scale, MaxPrecision, scale); ok {
					got = string(Append(nil, d, scale))
				}
				if got != rounded(want, scale) {
					t.Fatalf("%s of %v and %v is %s, want %s", name, a.exact, b.exact, got, rounded(want, scale))
				}
			}
			check("sum", Add, new(big.Rat).Add(a.exact, b.exact))
			check("product", Mul, new(big.Rat).Mul(a.exact, b.exact))
			if got := Compare(a.dec, a.scale, b.dec, b.scale); got != a.exact.Cmp(b.exact) {
				t.Fatalf("%v and %v compare as %d", a.exact, b.exact, got)
			}
			if b.dec.Sign() == 0 {
				continue
			}
			quotient := new(big.Rat).Quo(a.exact, b.exact)
			if scale >= a.scale-b.scale {
				check("quotient", Div, to38Digits(quotient))
			}
			whole := new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
			check("remainder", Mod, new(big.Rat).Sub(a.exact, whole.Mul(whole, b.exact)))
		}
	})
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"1.005": "1.01", "-.5": "-0.50", "+7.": "7.00", "1e2": "100.00", "0e999999": "0.00", "5E-999999": "0.00",
		"0." + strings.Repeat("4", 300): "0.44",
	} {
		if d, err := Parse([]byte(text), 5, 2); err != nil || string(Append(nil, d, 2)) != want {
			t.Errorf("%q gives %s, %v; want %s", text, Append(nil, d, 2), err, want)
		}
	}
	for text, want := range map[string]error{
		"": ErrSyntax, ".": ErrSyntax, "1e": ErrSyntax, " 1": ErrSyntax, "1.2.3": ErrSyntax,
		"999.995": ErrOverflow, "1e999999": ErrOverflow, strings.Repeat("9", 300): ErrOverflow,
	} {
		if _, err := Parse([]byte(text), 5, 2); !errors.Is(err, want) {
			t.Errorf("%q gives %v, want %v", text, err, want)
		}
	}
}
