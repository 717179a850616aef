package detect

import "github.com/freshet/freshet/internal/problem"

// The reasons for verdicts. They take no arguments, as a difference keeps only the code.
var (
	ownByDefault = problem.Phrase("own_by_default", problem.Text{
		EN: "nothing shows it to be anything but the page's own",
		IT: "nulla indica che non sia propria della pagina",
		RU: "ничто не говорит о том, что это не изменение самой страницы",
	})
	ownByFilter = problem.Phrase("own_by_filter", problem.Text{
		EN: "{--jq} keeps it",
		IT: "{--jq} lo conserva",
		RU: "{--jq} это оставляет",
	})
	ownTitleWord = problem.Phrase("own_title_word", problem.Text{
		EN: "the title has gained or lost a word of the page's own",
		IT: "il titolo ha acquistato o perso una parola propria della pagina",
		RU: "в заголовке появилось или пропало слово, относящееся к самой странице",
	})
	sharedBySite = problem.Phrase("shared_by_site", problem.Text{
		EN: "the site's other pages have the same difference, outside their own content",
		IT: "le altre pagine del sito hanno la stessa differenza, fuori dal loro contenuto",
		RU: "то же отличие есть на других страницах сайта, вне их содержимого",
	})
	sharedByTitles = problem.Phrase("shared_by_titles", problem.Text{
		EN: "the site's other titles have changed in the same way",
		IT: "gli altri titoli del sito sono cambiati allo stesso modo",
		RU: "другие заголовки сайта изменились так же",
	})
	sharedWidget = problem.Phrase("shared_widget", problem.Text{
		EN: "the site's other pages have the same difference, in an icon or a control",
		IT: "le altre pagine del sito hanno la stessa differenza, in un’icona o in un controllo",
		RU: "то же отличие есть на других страницах сайта, в значке или элементе управления",
	})
	restyledRelease = problem.Phrase("restyled_release", problem.Text{
		EN: "the site's other pictures have the same new version in their addresses",
		IT: "le altre immagini del sito hanno la stessa nuova versione nell’indirizzo",
		RU: "в адресах других изображений сайта та же новая версия",
	})
	restyledLinks = problem.Phrase("restyled_links", problem.Text{
		EN: "the words are the same, and the site's other pages have gained or lost such links too",
		IT: "le parole sono le stesse, e anche le altre pagine del sito hanno acquistato o perso link simili",
		RU: "слова те же, а такие ссылки появились или пропали и на других страницах сайта",
	})
	echoOutside = problem.Phrase("echo_outside", problem.Text{
		EN: "it presents another page of the site, outside this page's content",
		IT: "presenta un’altra pagina del sito, fuori dal contenuto di questa",
		RU: "это анонс другой страницы сайта вне содержимого этой",
	})
	echoInBox = problem.Phrase("echo_in_box", problem.Text{
		EN: "it presents another page of the site, in a box that the site's pages share",
		IT: "presenta un’altra pagina del sito, in un riquadro comune alle sue pagine",
		RU: "это анонс другой страницы в блоке, общем для страниц сайта",
	})
	echoInTitle = problem.Phrase("echo_in_title", problem.Text{
		EN: "the title has changed along with the page",
		IT: "il titolo è cambiato insieme alla pagina",
		RU: "заголовок изменился вместе со страницей",
	})
	peripheralHidden = problem.Phrase("peripheral_hidden", problem.Text{
		EN: "it is outside the content, and not shown",
		IT: "è fuori dal contenuto e non viene mostrato",
		RU: "это вне содержимого и не показывается",
	})
	peripheralLinks = problem.Phrase("peripheral_links", problem.Text{
		EN: "it is outside the content, and its markup and its links show it to be navigation or promotion",
		IT: "è fuori dal contenuto, e il markup e i link indicano che è navigazione o promozione",
		RU: "это вне содержимого, а разметка и ссылки выдают навигацию или рекламу",
	})
	peripheralHead = problem.Phrase("peripheral_head", problem.Text{
		EN: "it is a running head",
		IT: "è un’intestazione ripetuta su ogni pagina",
		RU: "это колонтитул",
	})
	restyledDesign = problem.Phrase("restyled_design", problem.Text{
		EN: "the site has a new design, which words this in its own way",
		IT: "il sito ha una nuova grafica, che lo dice a modo suo",
		RU: "у сайта новое оформление, в котором это сказано иначе",
	})
	restyledExcerpt = problem.Phrase("restyled_excerpt", problem.Text{
		EN: "the excerpt of the same text ends elsewhere",
		IT: "l’estratto dello stesso testo finisce in un altro punto",
		RU: "отрывок того же текста обрывается в другом месте",
	})
	restyledRow = problem.Phrase("restyled_row", problem.Text{
		EN: "the same row has its columns in another order, or its values in another format",
		IT: "la stessa riga ha le colonne in un altro ordine, o i valori in un altro formato",
		RU: "в той же строке другой порядок столбцов или формат значений",
	})
	restyledSigns = problem.Phrase("restyled_signs", problem.Text{
		EN: "only its quotes, dashes or spaces differ",
		IT: "cambiano solo virgolette, trattini o spazi",
		RU: "отличаются только кавычки, тире или пробелы",
	})
	restyledOrder = problem.Phrase("restyled_order", problem.Text{
		EN: "the same entries stand in another order",
		IT: "le stesse voci sono in un altro ordine",
		RU: "те же записи стоят в другом порядке",
	})
	restyledLayout = problem.Phrase("restyled_layout", problem.Text{
		EN: "the same words are laid out in another way",
		IT: "le stesse parole sono disposte in un altro modo",
		RU: "те же слова расположены иначе",
	})
	restyledDate = problem.Phrase("restyled_date", problem.Text{
		EN: "the same date or time is written in another format",
		IT: "la stessa data o ora è scritta in un altro formato",
		RU: "та же дата или время записаны в другом формате",
	})
	restyledTitle = problem.Phrase("restyled_title", problem.Text{
		EN: "the title is put together in another way, from words that the page shows",
		IT: "il titolo è composto in un altro modo, con parole che la pagina mostra",
		RU: "заголовок иначе составлен из слов, которые есть на странице",
	})
	noiseMade = problem.Phrase("noise_made", problem.Text{
		EN: "it is when or how fast the page was made",
		IT: "indica quando o in quanto tempo è stata generata la pagina",
		RU: "это время или скорость создания страницы",
	})
	noiseClock = problem.Phrase("noise_clock", problem.Text{
		EN: "it is a clock",
		IT: "è un orologio",
		RU: "это часы",
	})
	noiseAge = problem.Phrase("noise_age", problem.Text{
		EN: "it is an age, which grows by itself",
		IT: "è un tempo trascorso, che cresce da sé",
		RU: "это давность, которая растёт сама",
	})
	noiseCounter = problem.Phrase("noise_counter", problem.Text{
		EN: "it is a count of views or visitors",
		IT: "è un conteggio di visite o visitatori",
		RU: "это счётчик просмотров или посетителей",
	})
	noiseRequest = problem.Phrase("noise_request", problem.Text{
		EN: "it is the id of a request",
		IT: "è l’identificativo di una richiesta",
		RU: "это идентификатор запроса",
	})
	noiseCopyright = problem.Phrase("noise_copyright", problem.Text{
		EN: "it is the year of a copyright",
		IT: "è l’anno di un copyright",
		RU: "это год в знаке копирайта",
	})
	noiseStamp = problem.Phrase("noise_stamp", problem.Text{
		EN: "it is a stamp that moves at visit after visit",
		IT: "è un’indicazione di tempo che avanza a ogni visita",
		RU: "это отметка, которая сдвигается при каждом посещении",
	})
	noiseSaved = problem.Phrase("noise_saved", problem.Text{
		EN: "it is outside the content, and only says when the page was saved",
		IT: "è fuori dal contenuto, e dice solo quando la pagina è stata salvata",
		RU: "это вне содержимого и лишь сообщает, когда страницу сохранили",
	})
	noiseFetchTime = problem.Phrase("noise_fetch_time", problem.Text{
		EN: "it shows the time of each fetch",
		IT: "mostra l’ora di ogni lettura",
		RU: "здесь показано время каждой загрузки",
	})
	noiseKnown = problem.Phrase("noise_known", problem.Text{
		EN: "this place was seen to differ between two fetches a moment apart",
		IT: "questo punto è già cambiato tra due letture ravvicinate",
		RU: "это место уже различалось в двух загрузках подряд",
	})
	noiseRestless = problem.Phrase("noise_restless", problem.Text{
		EN: "this place outside the content has differed at visit after visit",
		IT: "questo punto fuori dal contenuto è cambiato a ogni visita",
		RU: "это место вне содержимого менялось при каждом посещении",
	})
	noiseBetweenFetches = problem.Phrase("noise_between_fetches", problem.Text{
		EN: "it differs between two fetches a moment apart",
		IT: "cambia tra due letture ravvicinate",
		RU: "это различается в двух загрузках подряд",
	})
	noiseToken = problem.Phrase("noise_token", problem.Text{
		EN: "a link differs only in a token, or a picture in its size",
		IT: "un link cambia solo per un token, o un’immagine per le dimensioni",
		RU: "в ссылке изменился только токен, или у картинки — размер",
	})
	noiseWavered = problem.Phrase("noise_wavered", problem.Text{
		EN: "the server still sent the old text a moment later; it is told once it holds",
		IT: "un attimo dopo il server inviava ancora il vecchio testo; sarà segnalato quando resterà stabile",
		RU: "мгновение спустя сервер ещё отдавал старый текст; об изменении сообщат, когда оно закрепится",
	})
	ruledAlways = problem.Phrase("ruled_always", problem.Text{
		EN: "a rule says to always tell of this place",
		IT: "una regola dice di segnalare sempre questo punto",
		RU: "правило велит всегда сообщать об этом месте",
	})
	ruledNever = problem.Phrase("ruled_never", problem.Text{
		EN: "a rule says to never tell of this place",
		IT: "una regola dice di non segnalare mai questo punto",
		RU: "правило велит никогда не сообщать об этом месте",
	})
	ruledTitle = problem.Phrase("ruled_title", problem.Text{
		EN: "a rule of yours covers the title",
		IT: "una tua regola riguarda il titolo",
		RU: "на заголовок действует ваше правило",
	})
	ruledUnselected = problem.Phrase("ruled_unselected", problem.Text{
		EN: "it is outside what the selector picks",
		IT: "è fuori da ciò che il selettore sceglie",
		RU: "это вне того, что выбирает селектор",
	})
)

// noiseKinds has the reason for each kind that package noise finds.
var noiseKinds = map[string]*problem.Problem{
	"made": noiseMade, "clock": noiseClock, "age": noiseAge, "counter": noiseCounter, "request": noiseRequest, "copyright": noiseCopyright,
}
