package extract

import (
	"cmp"
	"context"
	"regexp"
	"sync"

	"golang.org/x/net/html"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/xmldoc"
)

func readXML(_ context.Context, in Input, w *file.Writer) error {
	text, err := decode(in)
	if err != nil {
		return err
	}
	root, err := xmldoc.Parse(text)
	if err != nil {
		return err
	}
	rules := cmp.Or(in.Rules, new(Rules))
	selected, values := rules.selects.findInXML(root)
	ignored, _ := rules.ignores.findInXML(root)
	ignored.Remove()
	for _, value := range values {
		w.Line(value)
	}
	if len(selected.Nodes)+len(selected.Attributes)+len(w.Blocks) > 0 {
		return xmldoc.Write(root, &selected, w)
	}
	if !rules.selects.empty() {
		w.Unselected, w.Warnings = true, append(w.Warnings, errFileUnselected)
	}
	return xmldoc.Write(root, nil, w)
}

// findInXML returns what the selectors find in a tree, and the results of XPath's functions.
func (s *selectors) findInXML(root *html.Node) (found xmldoc.Selection, values []string) {
	found = xmldoc.Selection{Nodes: map[*html.Node]bool{}, Attributes: map[*html.Node][]string{}}
	for _, path := range s.paths {
		values = append(values, evaluate(withoutPrefixes(path), root, found.Nodes, found.Attributes)...)
	}
	if len(s.css) > 0 {
		nodes, folded := xmldoc.Folded(root)
		for i, node := range folded {
			if node.Type == html.ElementNode && s.css.Match(node) {
				found.Nodes[nodes[i]] = true
			}
		}
	}
	return found, values
}

var literalOrPrefixed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("[^"]*"|'[^']*'|::)|[\pL_][\pL\d_.-]*:([\pL_*])`) })

// withoutPrefixes drops the prefixes of namespaces from an expression, as the tree has none.
func withoutPrefixes(path string) string { return literalOrPrefixed().ReplaceAllString(path, "$1$2") }
