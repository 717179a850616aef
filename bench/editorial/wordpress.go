package main

import (
	"time"

	. "github.com/freshet/freshet/bench/internal/cms" //nolint:revive,staticcheck // the steps read as a list of edits
)

func wordPressSteps() []step {
	steps := append(append(classicPages(), classicNews()...), append(classicFrame(), themes()...)...)
	// The river's "Last updated" moves at every visit. It takes a few to see that it does.
	for i := range steps {
		day := time.Date(2026, 9, 2+i, 0, 0, 0, 0, time.UTC)
		steps[i].edits = append(steps[i].edits, Option("town_updated", day.Format("2 January 2006")))
		if i < 3 {
			steps[i] = steps[i].allows("page.changed", "/river/")
		}
	}
	return steps
}

func news(slug, title, day, category, text string, tags ...string) Edit {
	return Publish(Post{Slug: slug, Title: title, Date: "2026-" + day + " 10:00:00", Category: category, Tags: tags, HTML: Paragraphs(text)})
}

func classicPages() []step {
	return []step{
		do("quiet"),
		do("fee", Replace("fees", "£45.00", "£48.00")).changes("/fees/"),
		do("deadline", Replace("tenders", "15 February", "22 February")).changes("/tenders/"),
		do("years-ago", Replace("parking", "2 years ago", "5 years ago")).changes("/parking/"),
		do("bin-day", Replace("bins", "Wednesday", "Thursday")).changes("/bins/"),
		do("time-of-day", Replace("contact", "16:30", "15:30")).changes("/contact/"),
		do("steps-swapped", Replace("parking", "<li>Show proof of your address.</li><li>Pay the fee.</li>", "<li>Pay the fee.</li><li>Show proof of your address.</li>")).changes("/parking/"),
		do("struck", Replace("library", "Saturday: 9:00 to 13:00", "<del>Saturday: 9:00 to 13:00</del>")).changes("/library/"),
		do("furniture-class", Replace("parking", "Two households", "Three households")).changes("/parking/"),
		do("picture", Replace("library", `reading-room.jpg" alt="The reading room"`, `new-wing.jpg" alt="The new wing"`)).changes("/library/"),
		do("frame", Replace("contact", "/maps/town-hall", "/maps/depot")).changes("/contact/"),
		do("option", Replace("contact", "<option>Cemetery</option>", "")).changes("/contact/"),
		do("dialog", Replace("grants", "last year's accounts", "two years of accounts")).changes("/grants/"),
		do("saved-unchanged", Replace("council", "Twelve", "Twelve")),
		do("closed-section", Replace("library", "10p", "15p")).changes("/library/"),
		do("link-target", Replace("grants", "grants-2026", "grants-2027")).changes("/grants/"),
		do("bold", Replace("bins", "with its lid closed", "with its <strong>lid closed</strong>")),
		do("beside-counter", Replace("allotments", "14 people", "17 people")).changes("/allotments/"),
		do("beside-token", Replace("hall-hire", "£30", "£35")).changes("/hall-hire/"),
		do("flood-warning", Replace("river", "No flood warning is in force.", "A flood warning is in force for Riverside.")).changes("/river/"),
		do("paragraph-split", Replace("council", "town hall. The public", "town hall.</p>\n<p>The public")),
		do("pdf-replaced", Upload("bin-calendar.pdf", "Bin calendar: green bins in even weeks.")).changes(UploadPath("bin-calendar.pdf")),
		do("pdf-added", Upload("minutes.pdf", "Minutes of the December meeting."), Append("council", Paragraphs(Link(UploadPath("minutes.pdf"), "December minutes")))).
			changes("/council/").creates(UploadPath("minutes.pdf")),
		do("row-added", Replace("fees", "</table>", "<tr><td>Memorial bench</td><td>£650.00</td></tr></table>")).changes("/fees/"),
		do("paragraph-removed", Replace("parking", "<p>Lost permits are replaced once a year without charge.</p>", "")).changes("/parking/"),
		do("home-text", Replace("home", "nine thousand", "ten thousand")).changes("/"),
		do("title-shortened", Field("grants", "post_title", "Grants")).changes("/grants/"),
		do("same-sentence-on-six", sameSentence("bins", "fees", "tenders", "council", "parking", "library")...).
			changes("/bins/", "/fees/", "/tenders/", "/council/", "/parking/", "/library/"),
		do("maintenance-notice", Rewrite("hall-hire", Paragraphs("Closed for maintenance. Please try again later."))).changes("/hall-hire/"),
		do("notice-lifted", Rewrite("hall-hire", Paragraphs("The assembly room has reopened with a new floor, and seats 140.", "Weekend evenings cost £38 an hour.", "[booking]"))).changes("/hall-hire/"),
		do("page-added", Page("cemetery", "Cemetery", Paragraphs("The cemetery in Church Lane is open from dawn to dusk. Dogs must be kept on a lead."))).creates("/cemetery/"),
		do("one-word", Replace("grants", "are open", "are closed")).changes("/grants/"),
	}
}

func sameSentence(slugs ...string) (edits []Edit) {
	for _, slug := range slugs {
		edits = append(edits, Append(slug, Paragraphs("This service will move to the county council in April.")))
	}
	return edits
}

func classicNews() []step {
	return []step{
		do("quiet-again"),
		do("post-added", news("pool-closed", "Pool closed for a week", "12-12", "Council", "The swimming pool is closed while its boiler is replaced. Season tickets will be extended.", "closures")).creates("/pool-closed/").listed(),
		do("post-end-edited", Replace("summer-fair", "£4,200", "£4,700")).changes("/summer-fair/"),
		do("post-lead-edited", Replace("lantern-parade", "17:30", "18:00")).changes("/lantern-parade/").listed(),
		do("post-retitled", Field("repair-cafe", "post_title", "Cancelled: Repair café returns")).changes("/repair-cafe/").listed(),
		do("recent-post-retitled", Field("speed-limit", "post_title", "Lower speed limit near schools delayed")).changes("/speed-limit/").listed(),
		// The box of recent comments, which is on every page, gains a line.
		do("comment", Comment("precept", "A taxpayer", "Why was the second van needed in the first place?", true)).changes("/precept/").perhapsSite(),
		do("comment-held", Comment("precept", "A seller", "Cheap watches for sale.", false)),
		do("second-comment", Comment("bridge-repairs", "The clerk", "Yes, the footpath stays open throughout.", true)).changes("/bridge-repairs/").perhapsSite(),
		do("post-deleted", Delete("tree-planting")).loses("/tree-planting/").listed(),
		do("post-restored", Restore("tree-planting")).requires("page.restored", "/tree-planting/").listed(),
		do("two-posts", news("market-moves", "Market moves to Friday", "12-14", "Council", "From the new year the weekly market is held on Friday, at the traders' request.", "money"),
			news("ice-warning", "Ice on Mill Lane", "12-15", "Roads", "A burst main has left ice on Mill Lane. Please take another way.", "winter")).creates("/market-moves/", "/ice-warning/").listed(),
		do("tag-added", Tag("new-playground", "environment")).allows("page.changed", "/new-playground/").listed(),
		do("category-described", Describe("Roads", "Report a pothole by calling the depot before noon.")).changes("/category/roads/"),
		do("post-updated", Append("cemetery-wall", Paragraphs("Update: the work is finished, and both gates are open."))).changes("/cemetery-wall/"),
		do("backdated-post", news("well-dressing", "Well dressing", "07-20", "Events", "The three wells were dressed with petals and seeds by the schools and the guides.", "families")).creates("/well-dressing/").listed(),
		do("post-moved", Field("gritting-routes", "post_name", "winter-gritting")).creates("/winter-gritting/").requires("page.removed", "/gritting-routes/").listed(),
		do("post-and-fee", news("new-mayor", "A new mayor", "12-16", "Council", "The council has elected its mayor for the coming year, by seven votes to five."),
			Replace("fees", "£18.50", "£19.50")).creates("/new-mayor/").changes("/fees/").listed(),
		do("post-unpublished", Field("high-street-resurfacing", "post_status", "draft")).loses("/high-street-resurfacing/").listed(),
	}
}

func classicFrame() []step {
	return []step{
		do("footer-phone", Widget(1, "Contact", "Town Hall, 1 Market Square. Telephone 01632 960 200.")).site(),
		do("alert-bar", Alert("Boil your tap water until further notice.")).site(),
		do("alert-reworded", Alert("Tap water is safe again, except in Riverside.")).site(),
		do("alert-lifted", Alert("")).site(),
		do("menu-entry", Menu("news", "bins", "fees", "tenders", "council", "library", "contact")).site(),
		do("widget-added", Widget(2, "Holiday hours", "The town hall is closed from 24 December to 2 January.")).site(),
		do("menu-reordered", Menu("bins", "news", "fees", "tenders", "library", "council", "contact")).perhapsSite(),
		do("widget-removed-and-edit", Widget(2, "", ""), Replace("tenders", "three years", "four years")).site().changes("/tenders/"),
		do("tagline", Option("blogdescription", "Working for the town")).site(),
		do("alert-and-edit", Alert("The town hall is closed today."), Replace("bins", "7:00", "6:30")).site().changes("/bins/"),
		do("alert-lifted-and-post", Alert(""), news("hall-reopens", "Town hall reopens", "12-17", "Council", "The power is back, and the front desk is open as usual.")).site().creates("/hall-reopens/").listed(),
		do("date-format", Option("date_format", "j F Y")).perhapsSite(),
		do("site-renamed", Option("blogname", "Millbrook Council")).site(),
		do("date-format-and-edit", Option("date_format", "Y-m-d"), Replace("precept", "£96", "£98")).perhapsSite().changes("/precept/"),
		do("date-format-back", Option("date_format", "F j, Y")).perhapsSite(),
		do("quiet-after-dates"),
	}
}

func themes() []step {
	return []step{
		do("theme-two", Theme("twentytwentytwo")).site().relinked(),
		do("two-fee", Replace("fees", "£22.00", "£24.00")).changes("/fees/"),
		do("two-quiet"),
		do("two-post", news("bus-timetable", "New bus timetable", "12-18", "Roads", "The number 7 will run every half hour, and on Sundays for the first time.", "families")).creates("/bus-timetable/").listed(),
		do("two-comment", Comment("lantern-parade", "A parent", "Is the route suitable for a pushchair?", true)).changes("/lantern-parade/"),
		do("two-footer", Footer("Town Hall, 1 Market Square. Telephone 01632 960 300.")).site(),
		do("theme-three", Theme("twentytwentythree")).site().relinked(),
		do("three-post-edited", Replace("budget-consultation", "30 January", "13 February")).changes("/budget-consultation/"),
		do("three-retitled", Field("new-playground", "post_title", "New playground opens early")).changes("/new-playground/").listed(),
		do("three-alert", Alert("Polling stations are open until 22:00.")).site(),
		do("three-date-format", Option("date_format", "j F Y")).perhapsSite(),
		do("three-post-deleted", Delete("pool-closed")).loses("/pool-closed/").listed(),
		do("theme-one-and-edits", Theme("twentytwentyone"), Replace("parking", "one vehicle", "two vehicles"), Replace("bridge-repairs", "outside the bakery", "outside the bank")).
			site().relinked().changes("/parking/", "/bridge-repairs/"),
		do("one-quiet"),
		do("theme-three-and-edits", Theme("twentytwentythree"), Replace("library", "10:00 to 20:00", "10:00 to 19:00"), Replace("summer-fair", "youth club", "scout hut")).
			site().relinked().changes("/library/", "/summer-fair/"),
		do("theme-two-and-edit", Theme("twentytwentytwo"), Replace("cemetery-wall", "north gate", "south gate")).site().relinked().changes("/cemetery-wall/"),
		do("two-steps-swapped", Replace("parking", "<li>Fill in the form.</li><li>Pay the fee.</li>", "<li>Pay the fee.</li><li>Fill in the form.</li>")).changes("/parking/"),
	}
}
