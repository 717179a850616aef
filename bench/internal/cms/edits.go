package cms

import "time"

// Edit is one thing that an editor does. It calls the PHP function cms_NAME.
type Edit struct {
	Name string `json:"name"`
	Args []any  `json:"args"`
}

func edit(name string, args ...any) Edit { return Edit{name, append([]any{}, args...)} }

// Replace edits a page or a post, which must hold the old text.
func Replace(slug, old, text string) Edit { return edit("replace", slug, old, text) }

// Append adds to the end of a page or a post.
func Append(slug, text string) Edit { return edit("append", slug, text) }

// Rewrite replaces the whole of a page or a post. In a wiki it also creates one.
func Rewrite(slug, text string) Edit { return edit("rewrite", slug, text) }

// Delete takes a page or a post off the site.
func Delete(slug string) Edit { return edit("delete", slug) }

// Option changes one of the site's settings.
func Option(name, value string) Edit { return edit("option", name, value) }

// The edits below are WordPress's alone.

// Post is an entry of the news.
type Post struct {
	Slug, Title, Date, Category string
	Tags                        []string
	HTML                        string
}

// Publish adds a post.
func Publish(p Post) Edit {
	return edit("publish", p.Slug, p.Title, p.Date, p.Category, append([]string{}, p.Tags...), p.HTML)
}

// Page adds a page.
func Page(slug, title, html string) Edit { return edit("page", slug, title, html) }

// Field sets a column of a page or a post, such as post_title, post_name or post_status.
func Field(slug, name, value string) Edit { return edit("field", slug, name, value) }

// Restore brings back what was deleted.
func Restore(slug string) Edit { return edit("restore", slug) }

// Tag adds a tag to a post.
func Tag(slug, tag string) Edit { return edit("tag", slug, tag) }

// Describe gives a category its description.
func Describe(category, text string) Edit { return edit("describe", category, text) }

// Comment adds a comment, which is shown if it is approved.
func Comment(slug, author, text string, approved bool) Edit {
	return edit("comment", slug, author, text, approved)
}

// Theme switches to twentytwentyone, twentytwentytwo or twentytwentythree.
func Theme(name string) Edit { return edit("theme", name) }

// Menu sets the pages of the main menu.
func Menu(slugs ...string) Edit { return edit("menu", slugs) }

// Widget sets a box of HTML in a classic theme's footer. An empty one is removed.
func Widget(number int, title, html string) Edit { return edit("widget", number, title, html) }

// Footer sets the text of a block theme's footer.
func Footer(html string) Edit { return edit("footer", html) }

// Alert puts a bar on every page but the home page. An empty one is removed.
func Alert(text string) Edit { return Option("town_alert", text) }

// Upload writes a PDF of one line to UploadPath(name).
func Upload(name, text string) Edit { return edit("upload", name, text) }

// UploadPath is where an upload is served.
func UploadPath(name string) string { return "/wp-content/uploads/" + name }

// At dates the edits that follow it in the same call of Apply.
func At(t time.Time) Edit { return edit("at", t.UTC().Format(time.DateTime)) }
