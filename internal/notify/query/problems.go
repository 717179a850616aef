package query

import "github.com/freshet/freshet/internal/problem"

// What can be wrong with the text of a query.
var (
	errAtColumn = problem.Define(problem.Invalid, "query_syntax", problem.Text{
		EN: "query, column {1}: {2}",
		IT: "query, colonna {1}: {2}",
		RU: "запрос, позиция {1}: {2}",
	})
	errTooDeep = problem.Define(problem.Invalid, "query_too_deep",
		problem.Text{
			EN: "groups nest beyond the depth limit of {1}",
			IT: "i gruppi superano la profondità massima di {1}",
			RU: "группы вложены глубже предела {1}",
		},
		problem.Remedy{
			EN: "use fewer brackets",
			IT: "usa meno parentesi",
			RU: "уберите лишние скобки",
		})
	errTooLong = problem.Define(problem.Invalid, "query_too_long",
		problem.Text{
			EN: "the query is over the length limit of {1} characters",
			IT: "la query supera il limite di {1} caratteri",
			RU: "запрос длиннее {1} знаков",
		},
		problem.Remedy{
			EN: "split it into several",
			IT: "dividila in più query",
			RU: "разбейте его на несколько",
		})
	errTooLongInFull = problem.Define(problem.Invalid, "query_too_long_in_full",
		problem.Text{
			EN: "with its brackets and ANDs, the query is over the length limit of {1} characters",
			IT: "con le parentesi e gli AND, la query supera il limite di {1} caratteri",
			RU: "со скобками и AND запрос длиннее {1} знаков",
		},
		problem.Remedy{
			EN: "split it into several",
			IT: "dividila in più query",
			RU: "разбейте его на несколько",
		})
	errTooLongSpelt = problem.Define(problem.Invalid, "query_too_long_spelt",
		problem.Text{
			EN: "with its ligatures spelt out, the query is over the length limit of {1} characters",
			IT: "con le legature sciolte, la query supera il limite di {1} caratteri",
			RU: "с раскрытыми лигатурами запрос длиннее {1} знаков",
		},
		problem.Remedy{
			EN: "split it into several",
			IT: "dividila in più query",
			RU: "разбейте его на несколько",
		})
	errManyConditions = problem.Define(problem.Invalid, "query_many_conditions",
		problem.Text{
			EN: "the query is over the limit of {1} conditions",
			IT: "la query supera il limite di {1} condizioni",
			RU: "в запросе больше {1} условий",
		},
		problem.Remedy{
			EN: "split it into several",
			IT: "dividila in più query",
			RU: "разбейте его на несколько",
		})
	errNotText = problem.Define(problem.Invalid, "query_not_text",
		problem.Text{
			EN: "this is not a character of text",
			IT: "questo non è un carattere di testo",
			RU: "это не текстовый знак",
		},
		problem.Remedy{
			EN: "remove it, and write the query in UTF-8",
			IT: "toglilo, e scrivi la query in UTF-8",
			RU: "уберите его и пишите запрос в UTF-8",
		})
	errEmpty = problem.Define(problem.Invalid, "query_empty",
		problem.Text{
			EN: "the query is empty",
			IT: "la query è vuota",
			RU: "запрос пуст",
		},
		problem.Remedy{
			EN: "give a word to look for, or * for every event",
			IT: "indica una parola da cercare, o * per ogni evento",
			RU: "укажите слово для поиска или * для всех событий",
		})
	errStrayBracket = problem.Define(problem.Invalid, "query_stray_bracket",
		problem.Text{
			EN: "this ) closes nothing",
			IT: "questa ) non chiude nulla",
			RU: "эта ) ничего не закрывает",
		},
		problem.Remedy{
			EN: "remove it, or add ( before it",
			IT: "toglila, o aggiungi prima una (",
			RU: "уберите её или добавьте перед ней (",
		})
	errNoCondition = problem.Define(problem.Invalid, "query_no_condition",
		problem.Text{
			EN: "a condition is missing",
			IT: "manca una condizione",
			RU: "не хватает условия",
		},
		problem.Remedy{
			EN: "add a word or a comparison here",
			IT: "aggiungi qui una parola o un confronto",
			RU: "добавьте здесь слово или сравнение",
		})
	errNoLeftSide = problem.Define(problem.Invalid, "query_no_left_side",
		problem.Text{
			EN: "{1} has no condition before it",
			IT: "prima di {1} manca una condizione",
			RU: "перед {1} нет условия",
		},
		problem.Remedy{
			EN: `add one, or write "{1}" to look for the word`,
			IT: `aggiungine una, o scrivi "{1}" per cercare la parola`,
			RU: `добавьте его или напишите "{1}", чтобы искать само слово`,
		})
	errLoneMinus = problem.Define(problem.Invalid, "query_lone_minus",
		problem.Text{
			EN: "- stands alone",
			IT: "il - è isolato",
			RU: "знак - стоит отдельно",
		},
		problem.Remedy{
			EN: "remove it, or join it to what it excludes, as in -used",
			IT: "toglilo, o uniscilo a ciò che esclude, come in -usato",
			RU: "уберите его или присоедините к исключаемому слову, как в -уценка",
		})
	errOpenBracket = problem.Define(problem.Invalid, "query_open_bracket",
		problem.Text{
			EN: "this ( is never closed",
			IT: "questa ( non viene chiusa",
			RU: "эта ( не закрыта",
		},
		problem.Remedy{
			EN: "add ) where the group ends",
			IT: "aggiungi ) dove finisce il gruppo",
			RU: "добавьте ) в конце группы",
		})
	errNoAttribute = problem.Define(problem.Invalid, "query_no_attribute",
		problem.Text{
			EN: "{1} has no attribute before it",
			IT: "prima di {1} manca un attributo",
			RU: "перед {1} нет атрибута",
		},
		problem.Remedy{
			EN: "name one, as in offersprice {1} 100",
			IT: "indicane uno, come in offersprice {1} 100",
			RU: "укажите его, как в offersprice {1} 100",
		})
	errNoWord = problem.Define(problem.Invalid, "query_no_word",
		problem.Text{
			EN: "a word is missing after the colon",
			IT: "manca una parola dopo i due punti",
			RU: "после двоеточия нет слова",
		},
		problem.Remedy{
			EN: `add one, as in title:sale or title:"open call"`,
			IT: `aggiungine una, come in title:saldi o title:"bando aperto"`,
			RU: `добавьте его, как в title:скидка или title:"открытый конкурс"`,
		})
	errLoneStar = problem.Define(problem.Invalid, "query_lone_star",
		problem.Text{
			EN: "* alone is no word",
			IT: "* da solo non è una parola",
			RU: "одна * — не слово",
		},
		problem.Remedy{
			EN: "write has({1}) to ask for any value",
			IT: "scrivi has({1}) per un valore qualsiasi",
			RU: "для любого значения напишите has({1})",
		})
	errInnerStar = problem.Define(problem.Invalid, "query_inner_star",
		problem.Text{
			EN: "* stands only at the end of a word",
			IT: "* può stare solo alla fine di una parola",
			RU: "* ставится только в конце слова",
		},
		problem.Remedy{
			EN: "write the word's start, as in band*",
			IT: "scrivi l’inizio della parola, come in band*",
			RU: "напишите начало слова, как в конкурс*",
		})
	errNoLetter = problem.Define(problem.Invalid, "query_no_letter",
		problem.Text{
			EN: "{1:q} has no letter or digit to look for",
			IT: "{1:q} non ha lettere o cifre da cercare",
			RU: "в {1:q} нет ни букв, ни цифр",
		},
		problem.Remedy{
			EN: "remove it, or join conditions with AND, OR, XOR or NOT",
			IT: "toglilo, o unisci le condizioni con AND, OR, XOR o NOT",
			RU: "уберите это или соедините условия через AND, OR, XOR или NOT",
		})
	errTwoComparisons = problem.Define(problem.Invalid, "query_two_comparisons",
		problem.Text{
			EN: "{1} cannot follow {2}",
			IT: "{1} non può seguire {2}",
			RU: "{1} не может идти после {2}",
		},
		problem.Remedy{
			EN: "compare with one of = != < <= > >=",
			IT: "confronta con uno tra = != < <= > >=",
			RU: "сравнивайте одним из знаков = != < <= > >=",
		})
	errNoValue = problem.Define(problem.Invalid, "query_no_value",
		problem.Text{
			EN: "a value is missing after {1}",
			IT: "manca un valore dopo {1}",
			RU: "после {1} нет значения",
		},
		problem.Remedy{
			EN: "add one, or write has({2}) to ask for any",
			IT: "aggiungine uno, o scrivi has({2}) per uno qualsiasi",
			RU: "добавьте его или напишите has({2}) для любого",
		})
	errNoQuantity = problem.Define(problem.Invalid, "query_no_quantity",
		problem.Text{
			EN: "{1:q} is neither a number nor a date",
			IT: "{1:q} non è né un numero né una data",
			RU: "{1:q} — не число и не дата",
		},
		problem.Remedy{
			EN: "write it like 1499.90, 2027-03-01 or 2027-03-01T09:30:00Z",
			IT: "scrivilo come 1499.90, 2027-03-01 o 2027-03-01T09:30:00Z",
			RU: "запишите как 1499.90, 2027-03-01 или 2027-03-01T09:30:00Z",
		})
	errStarInValue = problem.Define(problem.Invalid, "query_star_in_value",
		problem.Text{
			EN: "{1} compares whole values",
			IT: "{1} confronta valori interi",
			RU: "{1} сравнивает значения целиком",
		},
		problem.Remedy{
			EN: "write {2}:word* for a word's start, or put the value in quotes",
			IT: "scrivi {2}:parola* per l’inizio di una parola, o metti il valore tra virgolette",
			RU: "для начала слова напишите {2}:слово* или возьмите значение в кавычки",
		})
	errNoFunction = problem.Define(problem.Invalid, "query_no_function",
		problem.Text{
			EN: "{1:q} is no function",
			IT: "{1:q} non è una funzione",
			RU: "{1:q} — не функция",
		},
		problem.Remedy{
			EN: "use has, changed, dropped or rose, or put a space before (",
			IT: "usa has, changed, dropped o rose, o metti uno spazio prima di (",
			RU: "используйте has, changed, dropped или rose либо поставьте пробел перед (",
		})
	errNoArgument = problem.Define(problem.Invalid, "query_no_argument",
		problem.Text{
			EN: "{1} needs an attribute",
			IT: "{1} richiede un attributo",
			RU: "для {1} нужен атрибут",
		},
		problem.Remedy{
			EN: "name one, as in {1}(offersprice)",
			IT: "indicane uno, come in {1}(offersprice)",
			RU: "укажите его, как в {1}(offersprice)",
		})
	errNoAmount = problem.Define(problem.Invalid, "query_no_amount",
		problem.Text{
			EN: "{1} needs an amount after the comma",
			IT: "{1} richiede una quantità dopo la virgola",
			RU: "для {1} после запятой нужна величина",
		},
		problem.Remedy{
			EN: "write it like 50 or 10%",
			IT: "scrivila come 50 o 10%",
			RU: "запишите её как 50 или 10%",
		})
	errOpenCall = problem.Define(problem.Invalid, "query_open_call",
		problem.Text{
			EN: "{1}( is not closed",
			IT: "{1}( non è chiusa",
			RU: "{1}( не закрыта",
		},
		problem.Remedy{
			EN: "add ) here",
			IT: "aggiungi qui )",
			RU: "добавьте здесь )",
		})
	errOpenQuote = problem.Define(problem.Invalid, "query_open_quote",
		problem.Text{
			EN: "this quote is never closed",
			IT: "queste virgolette non vengono chiuse",
			RU: "эта кавычка не закрыта",
		},
		problem.Remedy{
			EN: `add " where the phrase ends`,
			IT: `aggiungi " dove finisce la frase`,
			RU: `добавьте " в конце фразы`,
		})
	errAttributeName = problem.Define(problem.Invalid, "query_attribute_name",
		problem.Text{
			EN: "the condition {1:q} has the attribute {2:q}",
			IT: "la condizione {1:q} ha l’attributo {2:q}",
			RU: "в условии {1:q} указан атрибут {2:q}",
		},
		problem.Remedy{
			EN: "name one such as title or offers.price",
			IT: "indicane uno come title o offers.price",
			RU: "укажите такой, как title или offers.price",
		})
)

// What is valid in a query, and yet doubtful.
var (
	errOperatorAsWord = problem.Define(problem.Invalid, "query_operator_as_word",
		problem.Text{
			EN: "{1:q} is looked for as a word",
			IT: "{1:q} viene cercata come parola",
			RU: "{1:q} ищется как слово",
		},
		problem.Remedy{
			EN: "for the operator, write {2}",
			IT: "per l’operatore, scrivi {2}",
			RU: "оператор пишется {2}",
		})
	errHasAsWord = problem.Define(problem.Invalid, "query_has_as_word",
		problem.Text{
			EN: `"has" is looked for as a word`,
			IT: `"has" viene cercata come parola`,
			RU: `"has" ищется как слово`,
		},
		problem.Remedy{
			EN: "for the function, write has(NAME) with no space",
			IT: "per la funzione, scrivi has(NOME) senza spazio",
			RU: "функция пишется has(ИМЯ), без пробела",
		})
	errApostrophe = problem.Define(problem.Invalid, "query_apostrophe",
		problem.Text{
			EN: "the ' in {1} is no quote",
			IT: "l’apice in {1} non fa da virgolette",
			RU: "знак ' в {1} — не кавычка",
		},
		problem.Remedy{
			EN: `write "…"`,
			IT: `scrivi "…"`,
			RU: `пишите "…"`,
		})
	errMisspeltSource = problem.Define(problem.Invalid, "query_misspelt_source",
		problem.Text{
			EN: "the source {1} is not known",
			IT: "la fonte {1} non è nota",
			RU: "источник {1} неизвестен",
		},
		problem.Remedy{
			EN: "did you mean {2}?",
			IT: "intendevi {2}?",
			RU: "может быть, {2}?",
		})
	errUnknownSource = problem.Define(problem.Invalid, "query_unknown_source", problem.Text{
		EN: "the source {1} is not known yet",
		IT: "la fonte {1} non è ancora nota",
		RU: "источник {1} пока неизвестен",
	})
	errUnknownType = problem.Define(problem.Invalid, "query_unknown_type",
		problem.Text{
			EN: "Freshet has no event of the type {1}",
			IT: "Freshet non ha eventi di tipo {1}",
			RU: "у Freshet нет событий типа {1}",
		},
		problem.Remedy{
			EN: "it has {2}",
			IT: "ha {2}",
			RU: "есть {2}",
		})
	errUnknownAvailability = problem.Define(problem.Invalid, "query_unknown_availability",
		problem.Text{
			EN: "a product's availability is never {1:q}",
			IT: "la disponibilità di un prodotto non è mai {1:q}",
			RU: "наличие товара никогда не бывает {1:q}",
		},
		problem.Remedy{EN: "write one of {2}", IT: "scrivi una tra {2}", RU: "напишите одно из значений: {2}"})
	errMisspeltValue = problem.Define(problem.Invalid, "query_misspelt_value",
		problem.Text{
			EN: "the {1} {2} has not been seen",
			IT: "{1} {2} non è mai comparso",
			RU: "{1} {2} не встречался",
		},
		problem.Remedy{
			EN: "did you mean {3}?",
			IT: "intendevi {3}?",
			RU: "может быть, {3}?",
		})
)

var (
	errPointInPrice = problem.Define(problem.Invalid, "query_point_in_price",
		problem.Text{EN: "{1} is read as a decimal", IT: "{1} è letto come numero decimale", RU: "{1} читается как десятичная дробь"},
		problem.Remedy{EN: "for thousands, write {2}", IT: "per le migliaia, scrivi {2}", RU: "если это тысячи, напишите {2}"})
	errSpaceInPrice = problem.Define(problem.Invalid, "query_space_in_price",
		problem.Text{
			EN: "the price is read as {1}, and {2} as a word to look for",
			IT: "il prezzo è letto come {1}, e {2} come parola da cercare",
			RU: "цена читается как {1}, а {2} — как слово для поиска",
		},
		problem.Remedy{EN: "for thousands, write {1}{2}", IT: "per le migliaia, scrivi {1}{2}", RU: "если это тысячи, напишите {1}{2}"})
	errCurrencyAsWord = problem.Define(problem.Invalid, "query_currency_as_word",
		problem.Text{EN: "{1} is read as a word to look for", IT: "{1} è letto come parola da cercare", RU: "{1} читается как слово для поиска"},
		problem.Remedy{
			EN: "leave it out, or name the currency as in offerspricecurrency = EUR",
			IT: "omettilo, o indica la valuta come in offerspricecurrency = EUR",
			RU: "уберите его или укажите валюту так: offerspricecurrency = RUB",
		})
	errUnknownTag = problem.Define(problem.Invalid, "query_unknown_tag",
		problem.Text{EN: "no source has the tag {1} yet", IT: "nessuna fonte ha ancora l’etichetta {1}", RU: "метки {1} пока нет ни у одного источника"})
)
