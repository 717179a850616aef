package office

import "github.com/freshet/freshet/internal/problem"

var (
	errUnpacked = problem.Phrase("office_unpacked", problem.Text{
		EN: "it passes the limit of {1} unpacked",
		IT: "supera il limite di {1} una volta decompresso",
		RU: "превышен предел: после распаковки больше {1}",
	}).With(maxUnpacked)
	errParts = problem.Phrase("office_parts", problem.Text{
		EN: "it passes the limit of {1} parts",
		IT: "supera il limite di {1} parti",
		RU: "превышен предел: частей больше {1}",
	}).With(maxParts)
	errTime = problem.Phrase("office_time", problem.Text{
		EN: "it passes the limit of a minute for reading an Office file",
		IT: "supera il limite di un minuto per leggere un file Office",
		RU: "превышен предел: файл Office читается дольше минуты",
	})
	errNoText = problem.Phrase("office_no_text", problem.Text{
		EN: "it has no text",
		IT: "non contiene testo",
		RU: "в файле нет текста",
	})
	errNoWorkbook = problem.Phrase("office_no_workbook", problem.Text{
		EN: "its workbook is missing, or is binary",
		IT: "la cartella di lavoro manca, o è binaria",
		RU: "книга отсутствует или сохранена в двоичном виде",
	})
	errLacks = problem.Phrase("office_lacks_part", problem.Text{
		EN: "it lacks {1}",
		IT: "manca {1}",
		RU: "в нём нет {1}",
	})
	errNoMainPart = problem.Phrase("office_no_main_part", problem.Text{
		EN: "it has no main part",
		IT: "manca la parte principale",
		RU: "в нём нет основной части",
	})
)
