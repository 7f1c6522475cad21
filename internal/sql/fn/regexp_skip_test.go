package fn

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestSkippingChangesNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, parts ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	skipped := 0
	for range 20000 {
		expression := some(4, "(&|^)", "id=", `\b`, `\B`, "^", "(?m:^)", "é", "x?", "([^&]*)", "(?i:ID)", "a{2}", ".", "$", "|")
		text := some(30, "&", "id=", "é", "😀", "xxxxxxxx", "aa", "\n", "\xff", " ")
		re, err := compileRegexp(expression)
		if err != nil || re.linear == nil {
			continue
		}
		if re.literal.skip(text) > 0 {
			skipped++
		}
		if got, _ := re.find(text, -1); !reflect.DeepEqual(got, re.linear.FindAllStringSubmatchIndex(text, -1)) {
			t.Fatalf("%q in %q gives %v", expression, text, got)
		}
	}
	if skipped < 100 {
		t.Fatalf("only %d searches skipped anything", skipped)
	}
}
