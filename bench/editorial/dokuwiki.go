package main

import . "github.com/freshet/freshet/bench/internal/cms" //nolint:revive,staticcheck // the steps read as a list of edits

func dokuWikiSteps() []step {
	at := WikiPath
	// The sidebar is a page too, though nothing links it.
	sidebar := func(s step) step { return s.site().allows("page.changed", at("sidebar")) }
	return []step{
		do("wiki-quiet"),
		do("wiki-price", Replace("membership", "£25", "£28")).changes(at("membership")),
		do("wiki-time", Replace("hours", "21:00", "20:00")).changes(at("hours")),
		do("wiki-status", Replace("tools:laser", "Status: working", "Status: broken")).changes(at("tools:laser")),
		do("wiki-steps-swapped", Replace("safety", "  - Raise the alarm.\n  - Switch off the power at the red button.", "  - Switch off the power at the red button.\n  - Raise the alarm.")).changes(at("safety")),
		do("wiki-struck", Replace("events", "Repair café, 16 January", "<del>Repair café, 16 January</del>")).changes(at("events")),
		do("wiki-section", Append("minutes", "\n===== December =====\nThe roof has been mended. The committee thanked the landlord.")).changes(at("minutes")),
		// Only "Last modified" moves in what the page says.
		do("wiki-bold", Replace("storage", "one box", "**one box**")),
		do("wiki-code", Replace("tools:laser", "power=65", "power=60")).changes(at("tools:laser")),
		do("wiki-link-target", Replace("suppliers", "timber.example/trade", "timber.example/members")).changes(at("suppliers")),
		do("wiki-page-added", Rewrite("tools:bandsaw", "====== Bandsaw ======\nSet the guard just above the work, and use a push stick for small pieces."), Replace("start", "[[tools:lathe]], ", "[[tools:lathe]], [[tools:bandsaw]], ")).
			creates(at("tools:bandsaw")).changes(at("start")),
		do("wiki-quiet-again"),
		sidebar(do("wiki-sidebar-phone", Replace("sidebar", "960 400", "960 450"))),
		do("wiki-age", Replace("membership", "18 years", "16 years")).changes(at("membership")),
		sidebar(do("wiki-sidebar-entry", Replace("sidebar", "  * [[events]]", "  * [[events]]\n  * [[faq]]"))),
		do("wiki-same-on-four", Replace("tools:lathe", "working", "out of use"), Replace("tools:printer", "working", "out of use"), Replace("tools:kiln", "working", "out of use"), Replace("tools:laser", "broken", "out of use")).
			changes(at("tools:lathe"), at("tools:printer"), at("tools:kiln"), at("tools:laser")),
		do("wiki-date-format", Option("dformat", "%d %B %Y, %H:%M")).perhapsSite(),
		do("wiki-heading", Replace("faq", "Is there parking?", "Is there free parking?")).changes(at("faq")),
		// The home page's link loses the page's heading for its text.
		do("wiki-page-deleted", Delete("suppliers")).loses(at("suppliers")).allows("page.changed", at("start")),
		sidebar(do("wiki-sidebar-and-edit", Append("sidebar", "\nThe yard is closed for resurfacing."), Replace("tools:printer", "4p", "5p"))).changes(at("tools:printer")),
		do("wiki-line-removed", Replace("hours", "\n\nThe building is closed on public holidays.", "")).changes(at("hours")),
		do("wiki-renamed", Option("title", "Millbrook Workshop")).site(),
		do("wiki-short-notice", Rewrite("tools:kiln", "====== Kiln ======\nTemporarily unavailable.")).changes(at("tools:kiln")),
		do("wiki-row", Replace("membership", "| Family | £40 |", "| Family | £40 |\n| Day pass | £8 |")).changes(at("membership")),
		do("wiki-footnote", Replace("storage", "14 days.", "14 days.((Paint and glue after 2 days.))")).changes(at("storage")),
		do("wiki-quiet-at-last"),
	}
}
