package template

import (
	"regexp"

	"github.com/freshet/freshet/internal/problem"
)

var errorPlace = regexp.MustCompile(`(?s)^template: :(\d+)(?::\d+)?: (?:executing "" )?(.*)`)

// mistakes are the usual ones, by what text/template says of them. It has no types for its errors.
var mistakes = []struct {
	said  *regexp.Regexp
	means *problem.Problem
}{
	{regexp.MustCompile(`^unclosed action|^bad character U\+007D|^unexpected "}"`), errOpenAction},
	{regexp.MustCompile(`^unterminated .*string`), errOpenQuote},
	{regexp.MustCompile(`^unexpected EOF`), errNoEnd},
	{regexp.MustCompile(`^unexpected (\{\{\w+}})`), errStray},
	{regexp.MustCompile(`^function "(.*)" not defined`), errNoFunction},
	{regexp.MustCompile(`^(?:unrecognized|bad) character.* '(.)'`), errCharacter},
	{regexp.MustCompile(`^at <(.*)>: (?:can't evaluate field|nil pointer)`), errNoField},
	{regexp.MustCompile(`^at <(.*)>: (?:wrong type|wrong number of args|expected |invalid value)`), errArguments},
}

// reworded makes a problem of an error of text/template.
func reworded(err error) error {
	parts := errorPlace.FindStringSubmatch(err.Error())
	if parts == nil {
		return errOther.With(err.Error())
	}
	for _, mistake := range mistakes {
		if found := mistake.said.FindStringSubmatch(parts[2]); found != nil {
			return errAtLine.With(parts[1], mistake.means.With(found[len(found)-1]))
		}
	}
	return errAtLine.With(parts[1], errOther.With(parts[2]))
}

var (
	errAtLine = problem.Phrase("template_at_line", problem.Text{
		EN: "line {1}: {2}",
		IT: "riga {1}: {2}",
		RU: "строка {1}: {2}",
	})
	errOpenAction = problem.Phrase("template_open_action", problem.Text{
		EN: "two closing braces are missing",
		IT: "mancano due parentesi graffe di chiusura",
		RU: "не хватает двух закрывающих фигурных скобок",
	})
	errOpenQuote = problem.Phrase("template_open_quote", problem.Text{
		EN: "a quotation mark is not closed",
		IT: "le virgolette non sono chiuse",
		RU: "кавычка не закрыта",
	})
	errNoEnd = problem.Phrase("template_no_end", problem.Text{
		EN: "an if, a with or a range lacks its end",
		IT: "a un if, un with o un range manca il suo end",
		RU: "у if, with или range нет своего end",
	})
	errStray = problem.Phrase("template_stray", problem.Text{
		EN: "{1} belongs to no if, with or range",
		IT: "{1} non appartiene ad alcun if, with o range",
		RU: "{1} не относится ни к одному if, with или range",
	})
	errNoFunction = problem.Phrase("template_no_function", problem.Text{
		EN: "there is no function {1}: a field starts with a dot, as in .title",
		IT: "la funzione {1} non esiste: un campo inizia con un punto, come .title",
		RU: "функции {1} нет: поле начинается с точки, например .title",
	})
	errCharacter = problem.Phrase("template_character", problem.Text{
		EN: "{1} cannot stand between the braces",
		IT: "{1} non può stare tra le parentesi graffe",
		RU: "знак {1} не может стоять между фигурными скобками",
	})
	errNoField = problem.Phrase("template_no_field", problem.Text{
		EN: "{1} asks for a field of a value that has none",
		IT: "{1} chiede un campo di un valore che non ne ha",
		RU: "{1} запрашивает поле у значения, в котором нет полей",
	})
	errArguments = problem.Phrase("template_arguments", problem.Text{
		EN: "at {1}, a function has the wrong arguments: check their number and order",
		IT: "in {1} una funzione ha argomenti errati: controllane il numero e l’ordine",
		RU: "у функции неверные аргументы ({1}): проверьте их число и порядок",
	})
	errOther = problem.Phrase("template_other", problem.Text{
		EN: "it is not valid ({1})",
		IT: "non è valido ({1})",
		RU: "ошибка в шаблоне ({1})",
	})
	errTooLong = problem.Phrase("template_too_long", problem.Text{
		EN: "it is over the limit of {1} bytes",
		IT: "supera il limite di {1} byte",
		RU: "шаблон длиннее предела в {1} байт",
	})
	errNotText = problem.Phrase("template_not_text", problem.Text{
		EN: "it is not text in UTF-8",
		IT: "non è testo in UTF-8",
		RU: "это не текст в UTF-8",
	})
	errNested = problem.Phrase("template_nested", problem.Text{
		EN: "define, block and template are not available: write the text in place",
		IT: "define, block e template non sono disponibili: scrivi il testo sul posto",
		RU: "define, block и template недоступны: впишите текст на место",
	})
	errNotJSON = problem.Phrase("template_not_json", problem.Text{
		EN: "it starts as JSON, but what it writes is not: check its commas, quotes and brackets ({1})",
		IT: "inizia come JSON, ma ciò che scrive non lo è: controlla virgole, virgolette e parentesi ({1})",
		RU: "шаблон начинается как JSON, но выдаёт не JSON: проверьте запятые, кавычки и скобки ({1})",
	})
	errOutput = problem.Phrase("template_output", problem.Text{
		EN: "what it writes is over the limit of {1} bytes",
		IT: "ciò che scrive supera il limite di {1} byte",
		RU: "результат длиннее предела в {1} байт",
	})
	errLoops = problem.Phrase("template_loops", problem.Text{
		EN: "its loops are over the limit of {1} turns",
		IT: "i suoi cicli superano il limite di {1} giri",
		RU: "циклы превышают предел в {1} повторов",
	})
	errWork = problem.Phrase("template_work", problem.Text{
		EN: "the text that it works on is over the limit of {1} bytes",
		IT: "il testo su cui lavora supera il limite di {1} byte",
		RU: "обрабатываемый текст длиннее предела в {1} байт",
	})
	errWidth = problem.Phrase("template_width", problem.Text{
		EN: "a width in printf is a number below {1}",
		IT: "una larghezza in printf è un numero minore di {1}",
		RU: "ширина в printf задаётся числом меньше {1}",
	})
)
