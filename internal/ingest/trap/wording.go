package trap

import "github.com/freshet/freshet/internal/problem"

var (
	errDeadEnds = problem.Phrase("trap_dead_ends", problem.Text{
		EN: "the other addresses like {1} all asked to be neither indexed nor followed",
		IT: "gli altri indirizzi come {1} hanno tutti chiesto di non essere indicizzati né seguiti",
		RU: "все остальные адреса вида {1} просили не индексировать их и не переходить по их ссылкам",
	})
	errBarren = problem.Phrase("trap_barren", problem.Text{
		EN: "addresses like {1} kept leading to more of their kind, with little or no new content",
		IT: "gli indirizzi come {1} portavano sempre ad altri simili, con poco o nessun contenuto nuovo",
		RU: "адреса вида {1} вели всё к новым таким же, почти без нового содержимого",
	})
	errDeepPath = problem.Phrase("trap_deep_path", problem.Text{
		EN: "its path is more than {1} folders deep",
		IT: "il suo percorso ha più di {1} livelli di cartelle",
		RU: "глубина папок в пути больше {1}",
	})
	errRepeatedPath = problem.Phrase("trap_repeated_path", problem.Text{
		EN: "its path holds {1:q} more than {2} times",
		IT: "il suo percorso contiene {1:q} più di {2} volte",
		RU: "{1:q} встречается в пути больше {2} раз",
	})
	errSkipped = problem.Phrase("trap_skipped", problem.Text{
		EN: "skipped {1} addresses such as {2}, since the others of their kind all said noindex and nofollow",
		IT: "saltati {1} indirizzi come {2}, perché gli altri dello stesso tipo dichiaravano tutti noindex e nofollow",
		RU: "пропущены адреса вида {2} ({1}), так как все остальные такие же помечены noindex и nofollow",
	}, listThem)
	errCapped = problem.Phrase("trap_capped", problem.Text{
		EN: "capped {1} as a crawler trap: {2} of its addresses, and whatever lies behind them, were not read",
		IT: "{1} è stato limitato come trappola per crawler: {2} suoi indirizzi, e ciò a cui portano, non sono stati letti",
		RU: "{1} ограничен как ловушка для обходчика: его адреса ({2}) и всё, что за ними, не прочитаны",
	}, listThem)
)

var listThem = problem.Remedy{
	EN: "list real pages in a sitemap to have them read",
	IT: "elenca le pagine vere in una sitemap per farle leggere",
	RU: "перечислите настоящие страницы в карте сайта, чтобы их прочитали",
}
