package sheet

import "github.com/freshet/freshet/internal/problem"

var (
	errColumns = problem.Phrase("file_columns", problem.Text{
		EN: "it passes the limit of {1} columns",
		IT: "supera il limite di {1} colonne",
		RU: "превышен предел: столбцов больше {1}",
	}).With(MaxColumns)
)
