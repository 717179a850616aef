package site

import "github.com/freshet/freshet/internal/problem"

var (
	errAtPageLimit = problem.Define(problem.Unreachable, "at_page_limit", problem.Text{
		EN: "the site is at its {--max-pages} of {1}, which left out {2}; raise it to take them in",
		IT: "il sito ha raggiunto {--max-pages} ({1}), e ne restano fuori {2}; alzalo per includerle",
		RU: "сайт достиг значения {--max-pages} ({1}), не вошло страниц: {2}; увеличьте его, чтобы их добавить",
	})
	errEntranceExcluded = problem.Define(problem.Unreachable, "entrance_excluded",
		problem.Text{
			EN: "the address given is not indexed ({1})",
			IT: "l’indirizzo indicato non è indicizzato ({1})",
			RU: "указанный адрес не проиндексирован ({1})",
		},
		problem.Remedy{
			EN:  "its page says why",
			IT:  "la sua pagina spiega perché",
			RU:  "причина указана на его странице",
			CLI: "`freshet why` says more",
		})
	errEntranceNoFollow = problem.Define(problem.Unreachable, "entrance_nofollow", problem.Text{
		EN: "the page says nofollow, so only sitemaps and feeds lead to the rest of the site",
		IT: "la pagina dichiara nofollow, quindi solo le sitemap e i feed portano al resto del sito",
		RU: "страница помечена nofollow, поэтому к остальному сайту ведут только карты сайта и ленты",
	})
	errNoneNamed = problem.Define(problem.Unreachable, "none_named",
		problem.Text{
			EN: "no known page matches those that were asked for",
			IT: "nessuna pagina nota corrisponde a quelle richieste",
			RU: "ни одна известная страница не совпадает с запрошенными",
		},
		problem.Remedy{
			EN:  "a new page is found by a whole run",
			IT:  "una pagina nuova si trova con una scansione completa",
			RU:  "новую страницу найдёт обычный обход",
			CLI: "check --only; to read a page that is new, give its address to `freshet crawl`",
		})
)

var (
	// errNoSuchPage hides the class of its cause, which would make the source a failing one.
	errNoSuchPage = problem.Phrase("named_page_missing", problem.Text{
		EN: "{1}",
		IT: "{1}",
		RU: "{1}",
	})
	errManySitemaps = problem.Phrase("many_sitemaps", problem.Text{
		EN: "only the first {1} sitemap files were read",
		IT: "sono stati letti solo i primi {1} file di sitemap",
		RU: "прочитаны только первые файлы карты сайта: {1}",
	})
	errSitemapUnread = problem.Phrase("sitemap_unread", problem.Text{
		EN: "the sitemap was not read: {1}",
		IT: "la sitemap non è stata letta: {1}",
		RU: "карта сайта не прочитана: {1}",
	})
	errDocumentLeftOut = problem.Phrase("document_left_out", problem.Text{
		EN: "the site links {1} document that is not in {--files}",
		IT: "il sito rimanda a {1} documento che non rientra in {--files}",
		RU: "сайт ссылается на {1} документ, тип которого не указан в {--files}",
	}, addFiles)
	errDocumentsLeftOut = problem.Phrase("documents_left_out", problem.Text{
		EN: "the site links {1} documents that are not in {--files}",
		IT: "il sito rimanda a {1} documenti che non rientrano in {--files}",
		RU: "сайт ссылается на документы ({1}), типы которых не указаны в {--files}",
	}, addFiles)
)

var addFiles = problem.Remedy{
	EN:  "to watch and search them too, set that to {3}",
	IT:  "per seguirli e cercarli, imposta lì {3}",
	RU:  "чтобы следить за ними и искать по ним, укажите там {3}",
	CLI: "to watch and search them too, use `freshet source set {2} --files {3}`",
}
