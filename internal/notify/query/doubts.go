package query

import (
	"fmt"
	"slices"
	"strings"
)

// Doubts words what is valid in a query and yet most likely not what was meant. The sources are the
// names and addresses of those that are known.
func (n Node) Doubts(sources []string) (doubts []string) {
	isNamed := func(source string) bool { return SourceForm(source) == SourceForm(n.Value) }
	switch operator := strings.ToUpper(n.Value); {
	case n.Op == Contains && n.Attribute == "" && !n.Prefix && n.Value != operator && isOperator(operator):
		return []string{fmt.Sprintf("%q is looked for as a word: for the operator, write %s", n.Value, operator)}
	case (n.Op == Equal || n.Op == NotEqual) && n.Attribute == nameSource && !slices.ContainsFunc(sources, isNamed):
		if nearest := Nearest(n.Value, sources); nearest != "" {
			return []string{fmt.Sprintf("the source %s is not known: did you mean %s?", n.Value, nearest)}
		}
		return []string{fmt.Sprintf("the source %s is not known yet", n.Value)}
	}
	for _, child := range n.Children {
		for _, doubt := range child.Doubts(sources) {
			if !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}
