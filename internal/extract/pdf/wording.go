package pdf

import "github.com/freshet/freshet/internal/problem"

var (
	errScanned = problem.Phrase("pdf_scanned", problem.Text{
		EN: "it has no text: its pages are scans or pictures",
		IT: "non contiene testo: le pagine sono scansioni o immagini",
		RU: "в файле нет текста, его страницы — сканы или картинки",
	})
	errPages = problem.Phrase("pdf_pages", problem.Text{
		EN: "it passes the limit of {1} pages",
		IT: "supera il limite di {1} pagine",
		RU: "превышен предел: страниц больше {1}",
	}).With(maxPages)
	errTime = problem.Phrase("pdf_time", problem.Text{
		EN: "it passes the limit of {1}, and {2} a page, for reading a PDF",
		IT: "supera il limite di {1}, più {2} a pagina, per leggere un PDF",
		RU: "превышен предел: PDF читается дольше {1} и ещё {2} на страницу",
	}).With(startTime, pageTime)
	errNoHeader = problem.Phrase("pdf_no_header", problem.Text{
		EN: "it does not begin with %PDF",
		IT: "non inizia con %PDF",
		RU: "он не начинается с %PDF",
	})
	errStructure = problem.Phrase("pdf_structure", problem.Text{
		EN: "its structure cannot be read",
		IT: "la sua struttura è illeggibile",
		RU: "его структура не читается",
	})
	errNoEngine = problem.Phrase("pdf_no_engine", problem.Text{
		EN: "the PDF reader did not start ({1})",
		IT: "il lettore di PDF non si è avviato ({1})",
		RU: "модуль чтения PDF не запустился ({1})",
	})
	errFault = problem.Phrase("pdf_fault", problem.Text{
		EN: "it is damaged, or passes the limit of {1} MiB of memory ({2})",
		IT: "è danneggiato, o supera il limite di {1} MiB di memoria ({2})",
		RU: "файл повреждён или требует больше {1} МиБ памяти ({2})",
	})
	atOpening = problem.Phrase("pdf_opening", problem.Text{
		EN: "opening it",
		IT: "all'apertura",
		RU: "при открытии",
	})
	atPage = problem.Phrase("pdf_page", problem.Text{
		EN: "page {1}",
		IT: "pagina {1}",
		RU: "страница {1}",
	})
)
