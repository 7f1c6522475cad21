package alerts

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/control/store"
)

const (
	// maxChatText is within what every chat service takes in one message, in bytes.
	maxChatText = 2000
	// maxLine keeps one alert of a group from crowding out the others.
	maxLine = 400
)

func kindOf(alert store.Alert) string { return strings.ReplaceAll(string(alert.Type), "_", " ") }

func lineOf(alert store.Alert) string {
	return fmt.Sprintf("job %q (%s), %s: %s", alert.JobName, alert.JobID, kindOf(alert), alert.Message)
}

// headline names one alert, or counts several by their types.
func headline(deliveries []*store.Delivery) string {
	if len(deliveries) == 1 {
		alert := deliveries[0].Alert
		return fmt.Sprintf("Sluice: job %q, %s", alert.JobName, kindOf(alert))
	}

	counts := map[string]int{}
	for _, d := range deliveries {
		counts[kindOf(d.Alert)]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
	}
	return fmt.Sprintf("Sluice: %d alerts (%s)", len(deliveries), strings.Join(parts, ", "))
}

// chatText describes alerts in at most maxChatText bytes. Those that do not fit are only counted.
func chatText(deliveries []*store.Delivery) string {
	if len(deliveries) == 1 {
		return shorten("Sluice: "+lineOf(deliveries[0].Alert), maxChatText)
	}

	text := headline(deliveries)
	for i, d := range deliveries {
		line := "\n" + shorten(lineOf(d.Alert), maxLine)
		rest := fmt.Sprintf("\nand %d more", len(deliveries)-i)
		if len(text)+len(line)+len(rest) > maxChatText {
			return text + rest
		}
		text += line
	}
	return text
}

// mailText describes every alert, with its time.
func mailText(deliveries []*store.Delivery) string {
	var text strings.Builder
	for _, d := range deliveries {
		fmt.Fprintf(&text, "%s %s\n\n", d.Alert.Created, shorten(lineOf(d.Alert), maxChatText))
	}
	return text.String()
}

func shorten(text string, most int) string {
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}
