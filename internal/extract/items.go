package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/extract/structured"
	"github.com/freshet/freshet/internal/source"
)

func (r *reader) readItems() {
	items, warnings := structured.Items(structured.Page{
		Doc: r.doc, URL: r.in.URL, Base: r.base, Canonical: r.page.Canonical, Title: r.page.Title, Language: r.page.Language,
	})
	r.page.Items, r.page.Warnings = items, append(r.page.Warnings, warnings...)
}

// appendItems adds the items to a fingerprint's content, without the page's own address, in which duplicates differ.
func (r *reader) appendItems(content []byte) []byte {
	add := func(text string) {
		if rest, found := strings.CutPrefix(text, r.in.URL.String()); found && (rest == "" || rest[0] == '#') {
			text = rest
		}
		content = append(append(content, 0), text...)
	}
	for _, item := range r.page.Items {
		add(item.Kind)
		add(item.ID)
		for _, name := range slices.Sorted(maps.Keys(item.Attributes)) {
			add(name)
			for _, value := range item.Attributes[name] {
				add(value)
			}
		}
	}
	return content
}

// subjectOf returns what a page's main item says that the page is about.
func subjectOf(items []source.Item) maintext.Subject {
	if len(items) == 0 || !items[0].Main {
		return maintext.Unknown
	}
	switch kind := items[0].Kind; {
	case kind == "DiscussionForumPosting", kind == "Question":
		return maintext.Discussion
	case strings.Contains(kind, "Product"):
		return maintext.Product
	case strings.HasSuffix(kind, "Article"), kind == "BlogPosting":
		return maintext.Writing
	}
	return maintext.Unknown
}
