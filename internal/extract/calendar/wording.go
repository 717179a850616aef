package calendar

import "github.com/freshet/freshet/internal/problem"

var (
	errZone = problem.Phrase("calendar_zone", problem.Text{
		EN: "its time zone {1:q} is unknown, so those times were taken as UTC",
		IT: "il fuso orario {1:q} è sconosciuto, quindi quegli orari sono stati intesi come UTC",
		RU: "часовой пояс {1:q} неизвестен, поэтому время в нём принято за UTC",
	})
	errManyEvents = problem.Phrase("calendar_events", problem.Text{
		EN: "all its events are compared, but only the latest {1} are items",
		IT: "tutti gli eventi sono confrontati, ma solo gli ultimi {1} sono elementi",
		RU: "сравниваются все события, но элементами становятся только последние {1}",
	}).With(maxItems)
	errNoBegin = problem.Phrase("calendar_no_begin", problem.Text{
		EN: "it has no BEGIN:VCALENDAR",
		IT: "manca BEGIN:VCALENDAR",
		RU: "в нём нет BEGIN:VCALENDAR",
	})
	errNoEnd = problem.Phrase("calendar_no_end", problem.Text{
		EN: "it breaks off before END:VCALENDAR",
		IT: "si interrompe prima di END:VCALENDAR",
		RU: "он обрывается до END:VCALENDAR",
	})
)
