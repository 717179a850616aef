package sitemap

import "github.com/freshet/freshet/internal/problem"

var (
	// ErrNotSitemap is the error for a body in none of the formats, such as an HTML error page.
	ErrNotSitemap = problem.Phrase("not_a_sitemap", problem.Text{
		EN: "not a sitemap: expected an XML sitemap, an RSS or Atom feed, or one address on each line",
		IT: "non è una sitemap: serve una sitemap XML, un feed RSS o Atom, oppure un indirizzo per riga",
		RU: "это не карта сайта: нужен XML-файл карты, лента RSS или Atom либо по одному адресу в строке",
	})
	errBecause = problem.Phrase("sitemap_because", problem.Text{EN: "{1} ({2})", IT: "{1} ({2})", RU: "{1} ({2})"})
	errSkipped = problem.Phrase("sitemap_entries_skipped", problem.Text{
		EN: "entries skipped for having no address, or one over the limit of {1} bytes: {2}",
		IT: "voci saltate perché senza indirizzo, o con uno oltre il limite di {1} byte: {2}",
		RU: "пропущено записей без адреса или с адресом длиннее {1} байт: {2}",
	})
	errRestUnread = problem.Phrase("sitemap_rest_unread", problem.Text{
		EN: "the rest of the file was not read: {1}",
		IT: "il resto del file non è stato letto: {1}",
		RU: "остаток файла не прочитан: {1}",
	})
	errCutShort = problem.Phrase("sitemap_cut_short", problem.Text{
		EN: "it ends too early",
		IT: "finisce troppo presto",
		RU: "он обрывается",
	})
	errTooLarge = problem.Phrase("sitemap_too_large", problem.Text{
		EN: "it is larger than the limit of {1} bytes",
		IT: "supera il limite di {1} byte",
		RU: "он больше предела в {1} байт",
	}).With(MaxBytes)
	errTooMany = problem.Phrase("sitemap_too_many", problem.Text{
		EN: "it has more than the limit of {1} entries",
		IT: "supera il limite di {1} voci",
		RU: "записей в нём больше {1}",
	}).With(MaxEntries)
	errNoEntry = problem.Phrase("sitemap_no_entry", problem.Text{
		EN: "no entry was found within the limit of {1} bytes",
		IT: "nessuna voce trovata entro il limite di {1} byte",
		RU: "на протяжении {1} байт не нашлось ни одной записи",
	}).With(MaxEntryBytes)
)
