package robots

import "strings"

// Directives is what a page asks of crawlers about itself.
type Directives struct{ NoIndex, NoFollow bool }

// ParseDirectives reads X-Robots-Tag header values and the contents of meta robots elements.
// A prefix such as "otherbot:" addresses the rest of its value, up to the next prefix, to that
// crawler alone. The strictest directive wins.
func ParseDirectives(token string, values ...string) Directives {
	var d Directives
	for _, value := range values {
		forUs := true
		for item := range strings.SplitSeq(strings.ToLower(value), ",") {
			if name, rest, found := strings.Cut(item, ":"); found && isCrawlerName(strings.TrimSpace(name)) {
				name = strings.TrimSpace(name)
				forUs = name == "*" || name == "robots" || strings.EqualFold(name, token)
				item = rest
			}
			if forUs {
				d.add(item)
			}
		}
	}
	return d
}

// add reads one item of a comma list, in which sites also write "noindex nofollow".
func (d *Directives) add(item string) {
	isValue := false // as "none" is in "max-image-preview: none"
	for word := range strings.FieldsFuncSeq(item, func(r rune) bool { return r <= ' ' || r == ';' }) {
		if !isValue {
			d.NoIndex = d.NoIndex || word == "noindex" || word == "none"
			d.NoFollow = d.NoFollow || word == "nofollow" || word == "none"
		}
		isValue = strings.HasSuffix(word, ":")
	}
}

// isCrawlerName tells a crawler's name from the other things that stand before a colon: a
// directive that takes a value, or part of a date.
func isCrawlerName(name string) bool {
	if name == "unavailable_after" || strings.HasPrefix(name, "max-") {
		return false
	}
	return name == "*" || productToken(name) != "" && !strings.Contains(name, " ")
}
