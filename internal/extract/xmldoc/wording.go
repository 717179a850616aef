package xmldoc

import "github.com/freshet/freshet/internal/problem"

var (
	errNoElement = problem.Phrase("xml_empty", problem.Text{
		EN: "it has no element",
		IT: "non ha alcun elemento",
		RU: "в нём нет ни одного элемента",
	})
	errElements = problem.Phrase("xml_elements", problem.Text{
		EN: "it passes the limit of {1} elements",
		IT: "supera il limite di {1} elementi",
		RU: "превышен предел: элементов больше {1}",
	}).With(maxElements)
)
