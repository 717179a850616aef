package detect

import "github.com/freshet/freshet/internal/problem"

// The details of soft errors.
var (
	errSameText = problem.Phrase("soft_same_text", problem.Text{
		EN: "it and other pages all answered with one and the same new text, as a site does when it is unavailable",
		IT: "questa e altre pagine hanno risposto tutte con lo stesso nuovo testo, come fa un sito non disponibile",
		RU: "эта и другие страницы вернули один и тот же новый текст, как бывает, когда сайт недоступен",
	})
	errPageForFile = problem.Phrase("soft_page_for_file", problem.Text{
		EN: "the address of a file answered with a sign-in or an empty page",
		IT: "l’indirizzo di un file ha risposto con una pagina di accesso o vuota",
		RU: "по адресу файла пришла страница входа или пустая страница",
	})
	errEmptyPage = problem.Phrase("soft_empty_page", problem.Text{
		EN: "the server answered with an empty page",
		IT: "il server ha risposto con una pagina vuota",
		RU: "сервер вернул пустую страницу",
	})
	errPlaceholder = problem.Phrase("soft_placeholder", problem.Text{
		EN: "the server answered with a placeholder that links none of the site's pages",
		IT: "il server ha risposto con una pagina provvisoria, senza link alle pagine del sito",
		RU: "сервер вернул заглушку без ссылок на страницы сайта",
	})
	errAsUnknown = problem.Phrase("soft_as_unknown", problem.Text{
		EN: "the server answered with the page that it gives for any unknown address",
		IT: "il server ha risposto con la pagina che dà per ogni indirizzo sconosciuto",
		RU: "сервер вернул страницу, которую отдаёт по любому неизвестному адресу",
	})
	errBotCheck = problem.Phrase("soft_bot_check", problem.Text{
		EN: "the server answered with a bot check or waiting room",
		IT: "il server ha risposto con un controllo anti-bot o una sala d’attesa",
		RU: "сервер вернул проверку на ботов или очередь ожидания",
	})
	errMaintenance = problem.Phrase("soft_maintenance", problem.Text{
		EN: "the server answered with a maintenance or error notice",
		IT: "il server ha risposto con un avviso di manutenzione o di errore",
		RU: "сервер вернул сообщение о техработах или об ошибке",
	})
	// ErrNotFoundPage describes a page that says it is not there.
	ErrNotFoundPage = problem.Phrase("soft_not_found", problem.Text{
		EN: `the server answered with a "not found" page`,
		IT: "il server ha risposto con una pagina «non trovato»",
		RU: "сервер вернул страницу «не найдено»",
	})
	// ErrAsksSignIn describes a page that has become a sign-in form.
	ErrAsksSignIn = problem.Phrase("soft_sign_in", problem.Text{
		EN: "the server asks for a sign-in",
		IT: "il server chiede di accedere",
		RU: "сервер требует входа",
	})
)
