package hosts

import "testing"

func TestPatterns(t *testing.T) {
	limit := Limit{{Patterns: []string{
		"DB.example", "*.corp.example:9092", "10.0.0.0/8", "192.0.2.1:80", "[2001:db8::1]:1", "2001:db8:1::/48",
	}}}
	if err := Check(limit[0].Patterns); err != nil {
		t.Fatal(err)
	}
	for address, allowed := range map[string]bool{
		"db.example":            true,
		"db.EXAMPLE.:1":         true,
		"a.b.corp.example:9092": true,
		"10.1.2.3:5":            true,
		"[::ffff:10.1.2.3]:5":   true,
		"192.0.2.1:80":          true,
		"[2001:db8::1]:1":       true,
		"[2001:db8:1::5]:2":     true,
		"xdb.example":           false,
		"db.example.org":        false,
		"corp.example:9092":     false,
		"acorp.example:9092":    false,
		"a.corp.example":        false,
		"a.corp.example:1":      false,
		"10.1.2.3.example:5":    false,
		"192.0.2.1:81":          false,
		"x/.corp.example:9092":  false,
		":80":                   false,
	} {
		if err := limit.Check(address); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, wrong := range []string{"", "*", "*.", "a*.example", "http://a", "a:0", "a:99999", "10.0.0.0/33", "10.0.0", "a b"} {
		if Check([]string{wrong}) == nil {
			t.Errorf("%q is accepted", wrong)
		}
	}
}

func FuzzPatterns(f *testing.F) {
	f.Add("*.example:1", "a.example:1")
	f.Add("10.0.0.0/8", "[::1]:1")
	f.Fuzz(func(t *testing.T, pattern, address string) {
		if (Limit{{Patterns: []string{pattern}}}).Check(address) == nil && Check([]string{pattern}) != nil {
			t.Fatalf("the wrong pattern %q allows %q", pattern, address)
		}
	})
}
