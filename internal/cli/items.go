package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
)

// itemText names an event's item and what changed in it: "Kettle (offersprice 100 → 80)".
func itemText(e *event.Event) string {
	const maxTitle, maxValue, maxChanges = 60, 24, 3
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(e.Data.Previous)) {
		if len(changes) == maxChanges {
			changes = append(changes, "…")
			break
		}
		values := func(a event.Attributes) string { return cmp.Or(excerpt(strings.Join(a[name], "/"), maxValue), "none") }
		changes = append(changes, name+" "+values(e.Data.Previous)+" → "+values(e.Data.Attributes))
	}
	text := excerpt(e.Data.Attributes.First(event.Title), maxTitle)
	if changes != nil {
		text += " (" + strings.Join(changes, ", ") + ")"
	}
	return text
}

// excerpt puts a value on one line of at most limit characters.
func excerpt(value string, limit int) string {
	line := []rune(strings.Join(strings.Fields(value), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}
