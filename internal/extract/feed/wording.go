package feed

import "github.com/freshet/freshet/internal/problem"

var (
	errManyDeleted = problem.Phrase("feed_deleted", problem.Text{
		EN: "the feed has more than the limit of {1} deleted entries; the rest were not read",
		IT: "il feed supera il limite di {1} voci eliminate; le altre non sono state lette",
		RU: "удалённых записей в ленте больше {1}; остальные не прочитаны",
	}).With(MaxItems)
	errAfterEnd = problem.Phrase("feed_after_end", problem.Text{
		EN: "entries follow the end of the feed, and were not read",
		IT: "dopo la fine del feed ci sono altre voci, che non sono state lette",
		RU: "после конца ленты идут ещё записи, и они не прочитаны",
	})
	errDeep = problem.Phrase("feed_depth", problem.Text{
		EN: "{1} has elements nested deeper than the limit of {2}, which were not read",
		IT: "{1} ha elementi annidati oltre il limite di {2} livelli, che non sono stati letti",
		RU: "{1}: элементы с вложенностью больше {2} не прочитаны",
	})
	errLacksTag = problem.Phrase("feed_lacks_tag", problem.Text{
		EN: "what follows {1} lacks its <{2}> tag, and was left out",
		IT: "ciò che segue {1} non ha il tag <{2}>, ed è stato tralasciato",
		RU: "{1}: у того, что идёт следом, нет тега <{2}>, и оно пропущено",
	})
	errManyElements = problem.Phrase("feed_elements", problem.Text{
		EN: "{1} has more than the limit of {2} elements; the rest were not read",
		IT: "{1} supera il limite di {2} elementi; gli altri non sono stati letti",
		RU: "{1}: элементов больше {2}; остальные не прочитаны",
	})
	errUnclosed = problem.Phrase("feed_unclosed", problem.Text{
		EN: "{1}: {2} is not closed; it was read as far as it goes",
		IT: "{1}: manca la chiusura di {2}; è stato letto fin dove arriva",
		RU: "{1}: не закрыто {2}; прочитано то, что есть",
	})
	inFeed = problem.Phrase("feed_itself", problem.Text{
		EN: "the feed",
		IT: "il feed",
		RU: "лента",
	})
	inEntry = problem.Phrase("feed_entry", problem.Text{
		EN: "entry {1}",
		IT: "la voce {1}",
		RU: "запись {1}",
	})
	errExternalEntity = problem.Phrase("feed_external_entity", problem.Text{
		EN: "the feed declares an external or parameter entity, which is not loaded",
		IT: "il feed dichiara un'entità esterna o parametrica, che non viene caricata",
		RU: "лента объявляет внешнюю или параметрическую сущность, которая не загружается",
	})
	errExpansion = problem.Phrase("feed_expansion", problem.Text{
		EN: "the feed's entities expand beyond the limit of {1} MiB; the rest were left as written",
		IT: "le entità del feed si espandono oltre il limite di {1} MiB; le altre sono rimaste come scritte",
		RU: "сущности ленты разворачиваются больше чем в {1} МиБ; остальные оставлены как есть",
	}).With(MaxExpansion >> 20)
	errManyValues = problem.Phrase("feed_values", problem.Text{
		EN: "{1} has more than the limit of {2} values of {3}; the rest were not read",
		IT: "{1} supera il limite di {2} valori di {3}; gli altri non sono stati letti",
		RU: "{1}: значений {3} больше {2}; остальные не прочитаны",
	})
	errDate = problem.Phrase("feed_date", problem.Text{
		EN: "{1}: the date {2:q} is unreadable or ambiguous, and was left out",
		IT: "{1}: la data {2:q} è illeggibile o ambigua, ed è stata tralasciata",
		RU: "{1}: дата {2:q} нечитаема или неоднозначна и пропущена",
	})
	errEmptyEntry = problem.Phrase("feed_empty_entry", problem.Text{
		EN: "{1} is empty, and was left out",
		IT: "{1} è vuota, ed è stata tralasciata",
		RU: "{1} пуста и пропущена",
	})
	errMuchText = problem.Phrase("feed_text", problem.Text{
		EN: "the feed has more than the limit of {1} MiB of text; the rest was not read",
		IT: "il feed supera il limite di {1} MiB di testo; il resto non è stato letto",
		RU: "в ленте больше {1} МиБ текста; остальное не прочитано",
	}).With(MaxText >> 20)
	errManyNodes = problem.Phrase("feed_nodes", problem.Text{
		EN: "{1} has more than the limit of {2} HTML nodes; the rest of its text was not read",
		IT: "{1} supera il limite di {2} nodi HTML; il resto del testo non è stato letto",
		RU: "{1}: узлов HTML больше {2}; остальной текст не прочитан",
	})
	errBadField = problem.Phrase("feed_bad_field", problem.Text{
		EN: "the feed's {1} is not valid JSON, and was left out",
		IT: "il campo {1} del feed non è JSON valido, ed è stato tralasciato",
		RU: "поле ленты {1} — некорректный JSON, и оно пропущено",
	})
	errBadEntry = problem.Phrase("feed_bad_entry", problem.Text{
		EN: "{1} is not a valid JSON object, and was left out",
		IT: "{1} non è un oggetto JSON valido, ed è stata tralasciata",
		RU: "{1} — некорректный объект JSON, и она пропущена",
	})
	errPosition = problem.Phrase("feed_position", problem.Text{
		EN: "{1}: the position {2:q} is not a latitude and a longitude, and was left out",
		IT: "{1}: la posizione {2:q} non è una latitudine con una longitudine, ed è stata tralasciata",
		RU: "{1}: место {2:q} — не широта и долгота, и оно пропущено",
	})
	errBrokeOff = problem.Phrase("feed_broke_off", problem.Text{
		EN: "the feed breaks off before its end; only its complete entries were read",
		IT: "il feed si interrompe prima della fine; sono state lette solo le voci complete",
		RU: "лента обрывается; прочитаны только целые записи",
	})
	errManyEntries = problem.Phrase("feed_entries", problem.Text{
		EN: "the feed has more than the limit of {1} entries; the rest were not read",
		IT: "il feed supera il limite di {1} voci; le altre non sono state lette",
		RU: "записей в ленте больше {1}; остальные не прочитаны",
	}).With(MaxItems)
	errNotInherited = problem.Phrase("feed_not_inherited", problem.Text{
		EN: "the feed's {1} was not given to its entries: that would pass the limit of {2} MiB of text",
		IT: "il campo {1} del feed non è stato dato alle sue voci: si supererebbe il limite di {2} MiB di testo",
		RU: "поле ленты {1} не передано её записям: текста стало бы больше {2} МиБ",
	})
	errUnlisted = problem.Phrase("feed_unlisted", problem.Text{
		EN: "{1} more warnings are not listed",
		IT: "altri {1} avvisi non sono elencati",
		RU: "не показано предупреждений: {1}",
	})
)
