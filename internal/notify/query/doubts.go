package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
)

// Known holds values that events are known to have.
type Known struct {
	// Sources has both names and addresses.
	Sources, Kinds, Formats map[string]bool
}

// Doubts words what is valid in a query and yet most likely not what was meant.
func (n Node) Doubts(known Known) (doubts []string) {
	add := func(more ...string) {
		for _, doubt := range more {
			if doubt != "" && !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
		}
	}
	add(n.doubt(known))
	for _, child := range n.Children {
		add(child.Doubts(known)...)
	}
	return doubts
}

func (n Node) doubt(known Known) string {
	word := n.Op == Contains && n.Attribute == "" && !n.Prefix
	switch operator, function := strings.ToUpper(n.Value), Op(n.Value); {
	case word && n.Value != operator && isOperator(operator):
		return fmt.Sprintf("%q is looked for as a word: for the operator, write %s", n.Value, operator)
	case word && function == Has:
		return `"has" is looked for as a word: for the function, write has(NAME) with no space`
	case strings.HasPrefix(n.Value, "'"):
		return fmt.Sprintf(`the ' in %s is no quote: write "…"`, n.Value)
	case n.Op != Equal && n.Op != NotEqual:
		return ""
	}
	switch n.Attribute {
	case nameSource:
		return unknownSource(n.Value, slices.Sorted(maps.Keys(known.Sources)))
	case nameType:
		return unknownType(n.Value)
	case "kind":
		return misspelt(n, known.Kinds)
	case "format":
		return misspelt(n, known.Formats)
	}
	return ""
}

func unknownSource(name string, sources []string) string {
	if slices.ContainsFunc(sources, func(source string) bool { return SourceForm(source) == SourceForm(name) }) {
		return ""
	}
	if nearest := Nearest(name, sources); nearest != "" {
		return fmt.Sprintf("the source %s is not known: did you mean %s?", name, nearest)
	}
	return fmt.Sprintf("the source %s is not known yet", name)
}

// unknownType lets a type pass that is unlike Freshet's, as a publisher may have any.
func unknownType(name string) string {
	short := strings.TrimPrefix(strings.ToLower(name), "freshet.")
	group, _, _ := strings.Cut(short, ".")
	var alike []string
	for _, t := range event.Types() {
		own := strings.TrimPrefix(string(t), "freshet.")
		if own == short {
			return ""
		} else if strings.HasPrefix(own, group+".") || strings.HasSuffix(own, "."+short) {
			alike = append(alike, own)
		}
	}
	if alike == nil {
		return ""
	}
	return fmt.Sprintf("Freshet has no event of the type %s: it has %s", name, strings.Join(alike, ", "))
}

// misspelt doubts a value that has not been seen only if one like it has.
func misspelt(n Node, seen map[string]bool) string {
	spellings := map[string]string{}
	for value := range seen {
		if strings.EqualFold(value, n.Value) {
			return ""
		}
		spellings[event.FlatName(value)] = value
	}
	if nearest := Nearest(n.Value, slices.Collect(maps.Keys(spellings))); nearest != "" {
		return fmt.Sprintf("the %s %s has not been seen: did you mean %s?", n.Attribute, n.Value, spellings[nearest])
	}
	return ""
}
