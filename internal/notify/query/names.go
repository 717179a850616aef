package query

import (
	"strings"

	"github.com/freshet/freshet/internal/event"
)

// The names that mean more than an attribute of that name.
const (
	nameSource  = "source"
	nameTags    = "tags"
	nameType    = "type"
	nameText    = "text"
	nameReason  = "reason"
	nameAdded   = "added"
	nameRemoved = "removed"
)

// ShortName returns the name by which queries know an attribute too, or "": price for offersprice.
func ShortName(attribute string) string {
	switch attribute {
	case "offersprice", "offersavailability", "offerspricecurrency":
		return strings.TrimPrefix(attribute, "offers")
	}
	return ""
}

// RenameSource makes the conditions that give a source by its former name give the new one, and reports whether there were
// any. Those that fit its address too go on matching, and are left alone.
func (n *Node) RenameSource(former, name, address string) (found bool) {
	for i := range n.Children {
		found = n.Children[i].RenameSource(former, name, address) || found
	}
	byName := n.Attribute == "sourcename" || n.Attribute == nameSource && SourceForm(n.Value) != SourceForm(address)
	if byName && (n.Op == Equal || n.Op == NotEqual) && wholeValue(n.Attribute, n.Value) == wholeValue(n.Attribute, former) {
		n.Value, found = name, true
	}
	return found
}

// isAvailability reports whether an attribute's values are constants such as InStock, which people type with spaces.
func isAvailability(attribute string) bool { return strings.HasSuffix(attribute, "availability") }

// Builtin reports whether a flat name is one that queries know without its having been extracted:
// those of the envelope, and text, added, removed and reason.
func Builtin(name string) bool {
	switch name {
	case AnyAttribute, nameText, nameReason, nameAdded, nameRemoved:
		return true
	}
	return isDescriptive(name) || isUnindexed(name)
}

// isDescriptive reports the names of the envelope whose values are worth looking for words in.
func isDescriptive(name string) bool {
	switch name {
	case nameSource, "sourcename", "subject", "org", nameTags, nameType, "kind", "format":
		return true
	}
	return false
}

// isUnindexed reports the other names of the envelope.
func isUnindexed(name string) bool {
	switch name {
	case "id", "sequence", "time", "pageid", "itemid", "revision", "baseline", "movedto", "movedfrom", "returned", "specversion", "datacontenttype":
		return true
	}
	return false
}

// Nearest returns the name among those seen that was most likely meant, or "" if none is close: a
// slip of the keys ("offerprice"), or else a name that holds this one ("price" for "offersprice").
func Nearest(name string, seen []string) string {
	name = event.FlatName(name)
	slips := min(1+len(name)/6, len(name)/3)
	best, lowest := "", 0
	for _, other := range seen {
		cost := editDistance(name, other)
		switch {
		case cost <= slips:
		case len(name) >= 3 && strings.HasSuffix(other, name):
			cost += 100
		case len(name) >= 3 && strings.Contains(other, name), len(other) >= 4 && strings.Contains(name, other):
			cost += 200
		default:
			continue
		}
		if best == "" || cost < lowest || cost == lowest && other < best {
			best, lowest = other, cost
		}
	}
	return best
}

// editDistance counts the insertions, deletions, replacements and swaps of neighbours between two names.
func editDistance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(last[j+1], row[j], last[j]) + 1
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
