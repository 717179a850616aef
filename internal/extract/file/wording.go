package file

import "github.com/freshet/freshet/internal/problem"

// What a reader says of a file that it cannot read. Like all its errors, these complete "It was not read, as …".
var (
	ErrLines = problem.Phrase("file_lines", problem.Text{
		EN: "it passes the limit of {1} lines, rows or values",
		IT: "supera il limite di {1} righe o valori",
		RU: "превышен предел: строк или значений больше {1}",
	}).With(MaxLines)
	ErrText = problem.Phrase("file_text", problem.Text{
		EN: "it passes the limit of {1} of text",
		IT: "supera il limite di {1} di testo",
		RU: "превышен предел: текста больше {1}",
	}).With(MaxText)
	ErrDepth = problem.Phrase("file_depth", problem.Text{
		EN: "it passes the limit of {1} levels of nesting",
		IT: "supera il limite di {1} livelli di annidamento",
		RU: "превышен предел: уровней вложенности больше {1}",
	}).With(MaxDepth)
	ErrLock = problem.Phrase("file_locked", problem.Text{
		EN: "it is locked with a password",
		IT: "è protetto da una password",
		RU: "файл защищён паролем",
	})
	errDamaged = problem.Phrase("file_damaged", problem.Text{
		EN: "it is damaged, or is not of type {1} ({2})",
		IT: "è danneggiato, o non è di tipo {1} ({2})",
		RU: "файл повреждён, или его тип не {1} ({2})",
	})
)
