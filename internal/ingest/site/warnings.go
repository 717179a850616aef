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
