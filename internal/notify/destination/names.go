package destination

import (
	"slices"
	"strconv"

	"github.com/freshet/freshet/internal/subscription"
)

// Of returns the destination of a route. It was checked when it was given, and an empty one fails to open.
func Of(r subscription.Route) Destination {
	d, _ := Parse(r.Destination)
	return d
}

// Names returns the masked destination of each route, by the route's id. Those that would look
// alike end in "#" and that id.
func Names(routes []subscription.Route) map[int64]string {
	names, count := map[int64]string{}, map[string]int{}
	for _, r := range routes {
		names[r.ID] = Of(r).String()
		count[names[r.ID]]++
	}
	for _, r := range routes {
		if count[names[r.ID]] > 1 {
			names[r.ID] = numbered(r)
		}
	}
	return names
}

func numbered(r subscription.Route) string { return Of(r).String() + "#" + strconv.FormatInt(r.ID, 10) }

// Unmask replaces each text that names a route as Names does by the route's whole destination. Texts that
// fit several routes are replaced only if there is one for each, since it is not known which were left out.
func Unmask(routes []subscription.Route, texts []string) []string {
	texts = slices.Clone(texts)
	alike := map[string][]string{}
	for _, r := range routes {
		if i := slices.Index(texts, numbered(r)); i >= 0 {
			texts[i] = r.Destination
		} else if shown := Of(r).String(); !slices.Contains(texts, r.Destination) {
			alike[shown] = append(alike[shown], r.Destination)
		}
	}
	for shown, whole := range alike {
		unmasked := slices.Clone(texts)
		for i, text := range unmasked {
			if text == shown && len(whole) > 0 {
				unmasked[i], whole = whole[0], whole[1:]
			}
		}
		if len(whole) == 0 {
			texts = unmasked
		}
	}
	return texts
}
