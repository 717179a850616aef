package jsondoc

import "github.com/freshet/freshet/internal/problem"

var (
	errFindsNothing = problem.Phrase("jq_finds_nothing", problem.Text{
		EN: "{--jq} finds nothing in this document for now",
		IT: "per ora {--jq} non trova nulla in questo documento",
		RU: "{--jq} пока ничего не находит в этом документе",
	})
	errAbsent = problem.Phrase("jq_absent_field", problem.Text{
		EN: "the field {1:q} is not where {--jq} looks for it (write ? after a field that is there only at times)",
		IT: "il campo {1:q} non è dove {--jq} lo cerca (scrivi ? dopo un campo che c’è solo a volte)",
		RU: "поля {1:q} нет там, где его ищет {--jq} (после поля, которое бывает не всегда, поставьте ?)",
	})
	errManyAttributes = problem.Phrase("json_attributes", problem.Text{
		EN: "all its values are compared, but there are too many for all to be attributes; {--jq} narrows it",
		IT: "tutti i valori sono confrontati, ma sono troppi per essere tutti attributi; {--jq} li restringe",
		RU: "сравниваются все значения, но их слишком много, чтобы все стали атрибутами; сузить документ поможет {--jq}",
	})
	errAtLine = problem.Phrase("json_line", problem.Text{
		EN: "line {1}: {2}",
		IT: "riga {1}: {2}",
		RU: "строка {1}: {2}",
	})
	errValues = problem.Phrase("json_values", problem.Text{
		EN: "it passes the limit of {1} values in a JSON document",
		IT: "supera il limite di {1} valori in un documento JSON",
		RU: "превышен предел: значений в документе JSON больше {1}",
	}).With(maxDecoded)
	errFilterTime = problem.Phrase("jq_time", problem.Text{
		EN: "{--jq} passes the limit of {1} seconds",
		IT: "{--jq} supera il limite di {1} secondi",
		RU: "{--jq} работает дольше предела в {1} с",
	}).With(maxFilterTime.Seconds())
	errFilterMemory = problem.Phrase("jq_memory", problem.Text{
		EN: "{--jq} passes the limit of {1} GiB of memory",
		IT: "{--jq} supera il limite di {1} GiB di memoria",
		RU: "{--jq} превышает предел в {1} ГиБ памяти",
	}).With(maxFilterMemory >> 30)
	errFilterFails = problem.Phrase("jq_fails", problem.Text{
		EN: "{--jq} fails on it ({1})",
		IT: "{--jq} dà un errore ({1})",
		RU: "{--jq} завершается ошибкой ({1})",
	})
)
