package visit

import "github.com/freshet/freshet/internal/problem"

// The details of pages, and the warnings about them.
var (
	errPageForFile = problem.Phrase("page_for_file", problem.Text{
		EN: "the address of a file answered with a web page",
		IT: "l’indirizzo di un file ha risposto con una pagina web",
		RU: "по адресу файла пришла веб-страница",
	})
	errAllRedirect = problem.Phrase("all_redirect", problem.Text{
		EN: "it and other pages all redirect to {1}",
		IT: "questa e altre pagine reindirizzano tutte a {1}",
		RU: "эта и другие страницы перенаправляют на {1}",
	})
	errRedirectsAsUnknown = problem.Phrase("redirects_as_unknown", problem.Text{
		EN: "it redirects to {1}, as any unknown address does",
		IT: "reindirizza a {1}, come ogni indirizzo sconosciuto",
		RU: "она перенаправляет на {1}, как любой неизвестный адрес",
	})
	errNotFollowed = problem.Phrase("redirect_not_followed", problem.Text{
		EN: "that is outside the source's scope, so it was not followed",
		IT: "è fuori dall’ambito della fonte, quindi non è stato seguito",
		RU: "этот адрес вне охвата источника, поэтому перехода не было",
	})
	errSiteUnavailable = problem.Phrase("site_seems_unavailable", problem.Text{
		EN: "the site seems unavailable: one and the same text stood in for the content, so the stored pages were kept",
		IT: "il sito sembra non disponibile: un unico testo ha preso il posto dei contenuti, quindi le pagine salvate sono state mantenute",
		RU: "сайт, похоже, недоступен: вместо содержимого везде один и тот же текст, поэтому сохранённые страницы оставлены",
	})
	errUnrendered = problem.Phrase("unrendered", problem.Text{
		EN: "it was not read, as {1}",
		IT: "non è stata letta: {1}",
		RU: "она не прочитана: {1}",
	})
	errRoutesSkipped = problem.Phrase("routes_skipped", problem.Text{
		EN: "its links to script routes (#/…) were skipped, as following them takes a browser",
		IT: "i suoi link a percorsi gestiti da script (#/…) sono stati saltati, perché seguirli richiede un browser",
		RU: "её ссылки на маршруты скриптов (#/…) пропущены: для перехода по ним нужен браузер",
	})
)
