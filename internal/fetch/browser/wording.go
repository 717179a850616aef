package browser

import "github.com/freshet/freshet/internal/problem"

// The ways in which a render fails.
var (
	// ErrUnavailable is no fault of the page.
	ErrUnavailable = problem.Phrase("browser_unavailable", problem.Text{
		EN: "the browser cannot be used",
		IT: "il browser non si può usare",
		RU: "браузер использовать нельзя",
	})
	ErrTimeout = problem.Phrase("browser_timeout", problem.Text{
		EN: "it kept the browser busy past the source's timeout",
		IT: "ha tenuto occupato il browser oltre il tempo massimo della fonte",
		RU: "браузер был занят ею дольше, чем позволяет источник",
	})
	ErrCrashed = problem.Phrase("browser_tab_crashed", problem.Text{
		EN: "it crashed its tab in the browser",
		IT: "ha bloccato la sua scheda nel browser",
		RU: "она вызвала сбой вкладки браузера",
	})
	ErrTooLarge = problem.Phrase("rendered_too_large", problem.Text{
		EN: "rendered, it is larger than the source allows",
		IT: "con i suoi script è più grande di quanto la fonte consenta",
		RU: "после выполнения скриптов она больше, чем позволяет источник",
	})
	errNotOpened = problem.Phrase("browser_would_not_open", problem.Text{
		EN: "the browser would not open it ({1})",
		IT: "il browser non l’ha aperta ({1})",
		RU: "браузер не стал её открывать ({1})",
	})
	errUnreadable = problem.Phrase("browser_cannot_read", problem.Text{
		EN: "the page could not be read ({1})",
		IT: "impossibile leggere la pagina ({1})",
		RU: "страницу не удалось прочитать ({1})",
	})
	errSilent = problem.Phrase("browser_silent", problem.Text{
		EN: "the browser gave no answer",
		IT: "il browser non ha risposto",
		RU: "браузер не ответил",
	})
)

// The cases of ErrUnavailable, which is their first argument, and their causes.
var (
	errGone = problem.Phrase("browser_gone", problem.Text{
		EN: "{1} (it went away); try again",
		IT: "{1} (si è chiuso); riprova",
		RU: "{1} (он закрылся); попробуйте ещё раз",
	}).With(ErrUnavailable)
	errNoTab = problem.Phrase("browser_no_tab", problem.Text{
		EN: "{1} (it opened no tab: {2}); try again",
		IT: "{1} (non ha aperto una scheda: {2}); riprova",
		RU: "{1} (он не открыл вкладку: {2}); попробуйте ещё раз",
	})
	errNotStarted = problem.Phrase("browser_not_started", problem.Text{
		EN: "{1} ({2}); check --browser",
		IT: "{1} ({2}); controlla --browser",
		RU: "{1} ({2}); проверьте --browser",
	})
	errSlowStart = problem.Phrase("browser_slow_start", problem.Text{
		EN: "it did not answer within {1}",
		IT: "non ha risposto entro {1}",
		RU: "он не ответил за {1}",
	})
	errNoDevTools = problem.Phrase("browser_no_devtools", problem.Text{
		EN: "what answers at its address does not speak DevTools",
		IT: "ciò che risponde al suo indirizzo non parla DevTools",
		RU: "по его адресу отвечает не DevTools",
	})
	errNoSandbox = problem.Phrase("browser_no_sandbox", problem.Text{
		EN: "this machine or container forbids its sandbox",
		IT: "questa macchina o questo container vieta la sua sandbox",
		RU: "эта машина или контейнер запрещает его песочницу",
	}, problem.Remedy{
		EN: "allow user namespaces, or start Freshet with --no-browser-sandbox",
		IT: "consenti gli user namespace, o avvia Freshet con --no-browser-sandbox",
		RU: "разрешите user namespaces или запустите Freshet с --no-browser-sandbox",
	})
)

// Why a page did not get what it asked for.
var (
	errUnanswered = problem.Phrase("script_unanswered", problem.Text{
		EN: "{1} did not answer in time",
		IT: "{1} non ha risposto in tempo",
		RU: "{1} не ответил вовремя",
	})
	errAnswered = problem.Phrase("script_answered", problem.Text{
		EN: "{1} answered {2} {3}",
		IT: "{1} ha risposto {2} {3}",
		RU: "{1} ответил {2} {3}",
	})
	errManyRequests = problem.Phrase("script_many_requests", problem.Text{
		EN: "the page passed the limit of {1} requests",
		IT: "la pagina ha superato il limite di {1} richieste",
		RU: "страница превысила предел числа запросов ({1})",
	})
	errManyBytes = problem.Phrase("script_many_bytes", problem.Text{
		EN: "the page passed the limit of {1} MiB of scripts and data",
		IT: "la pagina ha superato il limite di {1} MiB di script e dati",
		RU: "страница превысила предел в {1} МиБ скриптов и данных",
	})
	errWrites = problem.Phrase("script_writes", problem.Text{
		EN: "{1}: Freshet only reads, so it sends no {2}",
		IT: "{1}: Freshet legge soltanto, quindi non invia {2}",
		RU: "{1}: Freshet только читает и не отправляет {2}",
	})
	errLargePost = problem.Phrase("script_large_post", problem.Text{
		EN: "{1}: the page would send more than the limit of {2} MiB",
		IT: "{1}: la pagina invierebbe più del limite di {2} MiB",
		RU: "{1}: страница отправила бы больше {2} МиБ",
	})
)
