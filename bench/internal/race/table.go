package race

import (
	"fmt"
	"strings"
)

// PrintHeader starts a Markdown table.
func PrintHeader(columns ...string) {
	fmt.Println("| " + strings.Join(columns, " | ") + " |")
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}
