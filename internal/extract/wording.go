package extract

import (
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/problem"
)

var (
	errManyLinks = problem.Phrase("page_links", problem.Text{
		EN: "the page passes the limit of {1} links, or of {2} bytes of addresses; the rest were not read",
		IT: "la pagina supera il limite di {1} link, o di {2} byte di indirizzi; gli altri non sono stati letti",
		RU: "на странице больше {1} ссылок или больше {2} байт адресов; остальные не прочитаны",
	}).With(MaxLinks, maxLinkBytes)
	errFileUnselected = problem.Phrase("file_unselected", problem.Text{
		EN: "{--select} matches nothing in this file, so all of it was read",
		IT: "{--select} non trova nulla in questo file, che quindi è stato letto per intero",
		RU: "{--select} ничего не находит в этом файле, поэтому он прочитан целиком",
	})
	errPageUnselected = problem.Phrase("page_unselected", problem.Text{
		EN: "the selector matches no text on this page, so its main text was found automatically",
		IT: "il selettore non trova testo in questa pagina, quindi il testo principale è stato individuato automaticamente",
		RU: "селектор не находит текста на этой странице, поэтому основной текст определён автоматически",
	})
	errSelectedEmpty = problem.Phrase("selected_empty", problem.Text{
		EN: "what the selector matches has no text for now",
		IT: "ciò che il selettore trova per ora non ha testo",
		RU: "в том, что находит селектор, пока нет текста",
	})
	errTruncated = problem.Phrase("page_nodes", problem.Text{
		EN: "the page passes the limit of {1} nodes or attributes, or of {2} bytes; the rest of it was not read",
		IT: "la pagina supera il limite di {1} nodi o attributi, o di {2} byte; il resto non è stato letto",
		RU: "на странице больше {1} узлов или атрибутов либо больше {2} байт; остальное не прочитано",
	}).With(htmldoc.MaxNodes, htmldoc.MaxBytes)
	errNotText = problem.Phrase("file_not_text", problem.Text{
		EN: "it is not text, or is in UTF-16 without a byte order mark",
		IT: "non è testo, oppure è in UTF-16 senza BOM",
		RU: "это не текст либо текст в UTF-16 без метки порядка байтов",
	})
	errReaderFailed = problem.Phrase("file_reader_failed", problem.Text{
		EN: "its reader failed ({1})",
		IT: "il suo lettore si è interrotto ({1})",
		RU: "при чтении произошёл сбой ({1})",
	})
	errByBytes = problem.Phrase("file_by_bytes", problem.Text{
		EN: "its text was not read, as {1}; it is compared by its bytes",
		IT: "il testo non è stato letto: {1}; il file è confrontato byte per byte",
		RU: "текст не прочитан: {1}; файл сравнивается побайтно",
	})
	errNoReader = problem.Phrase("file_type_unread", problem.Text{
		EN: "files of type {1} are not read",
		IT: "i file di tipo {1} non vengono letti",
		RU: "файлы типа {1} не читаются",
	})
)
