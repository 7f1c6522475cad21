// Package suggest finds the name that someone probably meant.
package suggest

import "strings"

// maxLength bounds the quadratic cost of comparing two names.
const maxLength = 128

// Closest returns the candidate nearest to name, if one is near enough to be a
// slip of the fingers. Case is ignored, and the first of equals wins.
func Closest(name string, candidates []string) (string, bool) {
	typed := []rune(strings.ToLower(name))
	if len(typed) > maxLength {
		return "", false
	}
	best, found := "", false
	allowed := min((len(typed)+1)/3, 3)
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if candidate == name || max(len(other)-len(typed), len(typed)-len(other)) > allowed {
			continue
		}
		if d := distance(typed, other); d <= allowed {
			best = candidate
			found = true
			allowed = d - 1
		}
	}
	return best, found
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	n := len(b) + 1
	rows := make([]int, 3*n)
	older := rows[:n]
	previous := rows[n : 2*n]
	current := rows[2*n:]
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			current[j] = min(replace, previous[j]+1, current[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], older[j-2]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
