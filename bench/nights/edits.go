package main

import (
	"fmt"
	"time"

	"github.com/freshet/freshet/bench/internal/cms"
	"github.com/freshet/freshet/internal/event"
)

// edit is one thing that an editor does, and the event that tells it.
type edit struct {
	kind string
	cms.Edit
	path string
	want event.Type
}

// editsOf returns a day's work. oldPost picks a post that has not been edited yet.
func editsOf(day int, now time.Time, oldPost func() string) (edits []edit) {
	add := func(kind, slug string, e cms.Edit, want event.Type) {
		edits = append(edits, edit{kind, e, "/" + slug + "/", want})
	}
	for i := range 10 {
		slug := oldPost()
		add("An old post's text", slug, cms.Append(slug, cms.Paragraphs(fmt.Sprintf("Correction: the right figure is %d.", 100*day+i))), event.PageChanged)
	}
	for i, slug := range []string{"fees", "tenders", "bins", "parking"} {
		add("A page's text", slug, cms.Append(slug, cms.Paragraphs(fmt.Sprintf("From next month the charge is £%d.", 20+10*day+i))), event.PageChanged)
	}
	for i := range 2 {
		slug := fmt.Sprintf("news-%d-%d", day, i)
		post := cms.Post{Slug: slug, Title: fmt.Sprintf("Road %d closed on day %d", i, day), Date: fmt.Sprintf("2026-12-%02d 10:0%d:00", 11+day, i), Category: "Roads",
			HTML: cms.Paragraphs(fmt.Sprintf("Road %d is closed for %d hours while a water main is mended.", i, 3+day))}
		add("A new post", slug, cms.Publish(post), event.PageCreated)
	}
	slug := oldPost()
	add("An old post's title", slug, cms.Field(slug, "post_title", fmt.Sprintf("Withdrawn: notice of day %d", day)), event.PageChanged)
	slug = oldPost()
	add("A comment on an old post", slug, cms.Comment(slug, "A resident", "Does this still apply in "+now.Format("January")+"?", true), event.PageChanged)
	slug = oldPost()
	add("An old post deleted", slug, cms.Delete(slug), event.PageMissing)
	file := []string{"budget.pdf", "allotment-rules.pdf", "tender-roof.pdf"}[day%3]
	return append(edits, edit{"A PDF replaced", cms.Upload(file, fmt.Sprintf("This is revision %d.", day+2)), cms.UploadPath(file), event.PageChanged})
}
