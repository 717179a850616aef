package filetype

import "github.com/freshet/freshet/internal/problem"

var (
	errPageType = problem.Define(problem.Invalid, "page_is_no_file_type", problem.Text{
		EN: "{1:q} is not a file type",
		IT: "{1:q} non è un tipo di file",
		RU: "{1:q} — не тип файла",
	}, problem.Remedy{
		EN: "pages are always read, so leave it out",
		IT: "le pagine vengono sempre lette, quindi toglilo",
		RU: "страницы читаются всегда, уберите это значение",
	})
	errUnknownType = problem.Define(problem.Invalid, "unknown_file_type", problem.Text{
		EN: "unknown file type {1:q}",
		IT: "tipo di file sconosciuto: {1:q}",
		RU: "неизвестный тип файла {1:q}",
	}, problem.Remedy{
		EN: "use an extension such as pdf, docx, xlsx, csv, txt, zip or jpg, or {2} for files of no known type",
		IT: "usa un’estensione come pdf, docx, xlsx, csv, txt, zip o jpg, oppure {2} per i file di tipo ignoto",
		RU: "укажите расширение, например pdf, docx, xlsx, csv, txt, zip или jpg, либо {2} для файлов неизвестного типа",
	})
)
