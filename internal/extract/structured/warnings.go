package structured

import "github.com/freshet/freshet/internal/problem"

var (
	errDeepItem = problem.Phrase("markup_depth", problem.Text{
		EN: "the page's markup passes the limit of {1} levels in an item; deeper properties were left out",
		IT: "il markup della pagina supera il limite di {1} livelli in un elemento; le proprietà più profonde sono state tralasciate",
		RU: "в разметке страницы уровней в одном элементе больше {1}; более глубокие свойства пропущены",
	}).With(MaxDepth)
	errManyValues = problem.Phrase("markup_values", problem.Text{
		EN: "an item passes the limit of {1} values; the rest were left out",
		IT: "un elemento supera il limite di {1} valori; gli altri sono stati tralasciati",
		RU: "значений у элемента больше {1}; остальные пропущены",
	}).With(MaxValues)
	errManyItems = problem.Phrase("markup_items", problem.Text{
		EN: "the page passes the limit of {1} items; the rest were not read",
		IT: "la pagina supera il limite di {1} elementi; gli altri non sono stati letti",
		RU: "элементов на странице больше {1}; остальные не прочитаны",
	}).With(MaxItems)
	errLongValue = problem.Phrase("markup_long_value", problem.Text{
		EN: "a value in the page's markup passes the limit of {1} bytes, and was shortened",
		IT: "un valore nel markup della pagina supera il limite di {1} byte, ed è stato accorciato",
		RU: "значение в разметке страницы длиннее {1} байт и сокращено",
	}).With(MaxValueBytes)
	errBlockLeftOut = problem.Phrase("jsonld_left_out", problem.Text{
		EN: "JSON-LD block {1} was left out: {2}",
		IT: "il blocco JSON-LD {1} è stato tralasciato: {2}",
		RU: "блок JSON-LD {1} пропущен: {2}",
	})
	errBlockRepaired = problem.Phrase("jsonld_repaired", problem.Text{
		EN: "JSON-LD block {1} is not valid JSON ({2}); it was read after repair",
		IT: "il blocco JSON-LD {1} non è JSON valido ({2}); è stato letto dopo una riparazione",
		RU: "блок JSON-LD {1} — некорректный JSON ({2}); он прочитан после исправления",
	})
	errManyEntities = problem.Phrase("markup_entities", problem.Text{
		EN: "the page's markup passes the limit of {1} entities; the rest were not read",
		IT: "il markup della pagina supera il limite di {1} entità; le altre non sono state lette",
		RU: "сущностей в разметке страницы больше {1}; остальные не прочитаны",
	}).With(MaxEntities)
	errManySteps = problem.Phrase("markup_steps", problem.Text{
		EN: "the page's markup passes the limit of {1} steps of work; the rest was not read",
		IT: "il markup della pagina supera il limite di {1} passi di lavoro; il resto non è stato letto",
		RU: "разметка страницы требует больше {1} шагов обработки; остальное не прочитано",
	}).With(MaxSteps)
	errTooDeep = problem.Phrase("jsonld_depth", problem.Text{
		EN: "it passes the limit of {1} levels of nesting",
		IT: "supera il limite di {1} livelli di annidamento",
		RU: "превышен предел: уровней вложенности больше {1}",
	}).With(MaxJSONDepth)
	errInvalid = problem.Phrase("jsonld_invalid", problem.Text{
		EN: "it is not valid JSON ({1}), and {2}",
		IT: "non è JSON valido ({1}), e {2}",
		RU: "это некорректный JSON ({1}), и {2}",
	})
	errUnreadable = problem.Phrase("jsonld_unreadable", problem.Text{
		EN: "it could not be read: {1}",
		IT: "non è stato possibile leggerlo: {1}",
		RU: "его не удалось прочитать: {1}",
	})
	errNoObject = problem.Phrase("jsonld_no_object", problem.Text{
		EN: "it holds no whole object",
		IT: "non contiene un oggetto intero",
		RU: "в нём нет ни одного целого объекта",
	})
	errBrokeOff = problem.Phrase("jsonld_broke_off", problem.Text{
		EN: "it breaks off before its end",
		IT: "si interrompe prima della fine",
		RU: "он обрывается",
	})
	errUnrepaired = problem.Phrase("jsonld_unrepaired", problem.Text{
		EN: "it could not be repaired",
		IT: "non è stato possibile ripararlo",
		RU: "исправить его не удалось",
	})
	errMuchRepair = problem.Phrase("jsonld_repair_limit", problem.Text{
		EN: "it passes the page's limit of {1} bytes for repair",
		IT: "supera il limite di {1} byte riparabili per pagina",
		RU: "на странице исправляется не больше {1} байт",
	}).With(MaxRepairBytes)
)
