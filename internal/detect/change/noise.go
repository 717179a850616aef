package change

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// mask takes the place of noise.
const mask = "\ufffc"

// Noise is written by templates, in short blocks. In running prose the same words were written by
// a person, and an edit to them counts.
const (
	maxNoiseBytes = 400
	maxLabelBytes = 80
)

// The patterns are matched against lower-case text in English, German, French, Spanish, Italian,
// Portuguese, Dutch, Polish, Swedish and Russian.
const (
	// Package regexp knows only ASCII word boundaries.
	wordStart = `(?:^|[^\pL\d])`
	wordEnd   = `(?:$|[^\pL\d])`

	timeOfDay    = `\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?| uhr)?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sde]t)\b)?(?: ?[+-]\d\d:?\d\d)?`
	date         = `(?:[\pL-]+\.?,? )?` + calendarDate
	calendarDate = `(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}|\d\d?(?:\.|st|nd|rd|th|er)? (?:de )?\pL+\.?,? (?:de )?\d{4}|\pL+\.? \d\d?(?:st|nd|rd|th)?,? \d{4})`
	preposition  = `(?:(?:on|at|am|um|le|à|el|a las|il|alle|ore|em|às|op|om|o|kl\.?|в) )?`
	stamp        = `(?:` + date + `(?:t|,? (?:- )?` + preposition + `))?` + timeOfDay + `(?:,? ` + preposition + date + `| \d{4})?`
	duration     = `\d+(?:[.,]\d+)? ?(?:ms|µs|s|secs?|(?:milli)?se[ckg][ou]nd\pL*|мс|сек\pL*)`
	fineTiming   = `(?:\d+[.,]\d+ ?(?:s|secs?|se[ckg][ou]nd\pL*|сек\pL*)|\d+(?:[.,]\d+)? ?(?:ms|µs|millise\pL+|мс))`
	within       = `(?:in|en|em|w|på|за) `
	count        = `\d+(?:[.,' ]\d{3})*(?:[.,]\d+)?(?: ?[km])?`

	page      = `(?:page|seite|página|pagina|strona|sidan|страница)(?: was| wurde| a été)?`
	generated = `(?:generated|rendered|generiert|générée?|generad[ao]|generat[ao]|gerad[ao]|gegenereerd|wygenerowan[ao]|genererad(?:es)?|сгенерирована?)`
	built     = `(?:built|created|served|cached|loaded|processed|erstellt|erzeugt|geladen|créée|chargée|creada|cargada|creata|caricata|criada|создана)`

	ageCount   = `(?:\d+|an?|one|a few|less than an?|eine[mr]|wenigen|une?|quelques|un[oa]|unos|pochi|uma?|een)`
	shortUnits = `(?:se[ckg][ou]nd\pL*|secs?|minu[tu]\pL*|mins?\.?|hours?|hrs?|stunden?|std\.?|heures?|horas?|or[ae]|uur|godz\pL*|timm\pL+|секунд\pL*|минут\pL*|час\pL*|[sm])`
	longUnits  = `(?:days?|weeks?|months?|years?|tag(?:en)?|wochen?|monat(?:en)?|jahr(?:en)?|jours?|semaines?|mois|ans?|d[ií]as?|semanas?|m[eê]s(?:es)?|a[nñ]os?|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]|dag(?:en|ar)?|we(?:ek|ken)|maand(?:en)?|jaar|dni|dzień|tyg\pL+|miesi\pL+|veck\pL+|månad\pL*|д(?:ень|ня|ней)|недел\pL+|месяц\pL*|[dw])`
	about      = `(?:(?:about|over|almost|etwa|environ|circa|cerca de) )?`

	views = `(?:(?:page ?)?views?|hits|(?:seiten)?aufrufe|zugriffe|vues|visualizaciones|visualizzazioni|visualizações|weergaven|wyświetle(?:ń|nia)|visningar|просмотр(?:а|ов|ы)?)`
	// A museum also has visitors, so these count only in a block of their own.
	visitors = `(?:visitors?|visits|reads|besucher|besuche|visiteurs|visites|visitantes|visitas|vistas|visitatori|visite|bezoekers|odwiedzin|besökare|посетител\pL+)`
	people   = `(?:users?|guests?|members?|people|benutzer|gäste|utilisateurs|usuarios|utenti|gebruikers|` + visitors + `)`
	period   = `(?:total|today|online|heute|gesamt|aujourd'hui|hoy|oggi|totali|hoje|vandaag)`
)

func ago(units string) string {
	span := about + ageCount + `[ ']?` + units
	span += `(?:,? (?:and )?\d+ ?` + shortUnits + `)?`
	return wordStart + `(\d+ ?h ago|il y a \d+ ?h|` + span + ` (?:ago|fa|geleden|temu|sedan|atrás|назад)|(?:vor|il y a|hace|há) ` + span + `)` + wordEnd
}

// filter finds one kind of noise, in the first group of its pattern that matches.
type filter struct {
	maxBytes int
	hints    []string // the text holds one of these, which spares most blocks the pattern
	pattern  func() *regexp.Regexp
}

func newFilter(maxBytes int, hints, pattern string) filter {
	return filter{maxBytes, strings.Split(hints, ","), lazyPattern(pattern)}
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var filters = sync.OnceValue(func() []filter {
	const (
		pageHints = "page,seite,gina,strona,sidan,страниц"
		madeHints = "gener,génér,gerad,render,генер"
		ageHints  = " ago, fa,geleden,temu,sedan,atrás,назад,vor ,il y a,hace ,há "
		viewHints = "view,hits,aufruf,zugriff,vues,visuali,weergav,wyświetl,visning,просмотр"
		whoHints  = "visit,vistas,reads,besuch,bezoek,odwiedz,besök,посетит"
	)
	return []filter{
		// When and how fast the page was made.
		newFilter(maxNoiseBytes, pageHints, page+` (?:`+generated+`|`+built+`):? (`+preposition+stamp+`(?:,? `+within+duration+`)?|`+within+duration+`)`+wordEnd),
		newFilter(maxNoiseBytes, madeHints, `(?:^|[(|·•.-] ?)`+generated+`(?: by [^:]{1,40}?)?:? (`+preposition+stamp+`(?:,? `+within+duration+`)?|`+within+duration+`)`+wordEnd),
		newFilter(maxNoiseBytes, "buil", `(?:^|[(|·•.-] ?)(?:site )?(?:last )?(?:built(?: (?:with|by) [^:]{1,40}?)?|build(?: date| time)?):? (`+preposition+stamp+`)`+wordEnd),
		newFilter(maxNoiseBytes, pageHints, page+` `+within+`(`+fineTiming+`) (?:`+generated+`|`+built+`)`),
		newFilter(maxNoiseBytes, "time,zeit,temp,tijd", `(?:(?:generation|render(?:ing)?|execution|load|query) time|ladezeit|temps (?:de génération|d'exécution)|tiempo de (?:generación|carga)|tempo di (?:generazione|caricamento)|laadtijd) ?:? (`+fineTiming+`)`+wordEnd),
		newFilter(maxLabelBytes, "quer,result,ergebnis,résultat,risultat", `(?:results|ergebnisse|résultats|resultados|risultati|queries) (?:\(|`+within+`)(`+fineTiming+`)|(?:`+mask+`|^)[ ,.(|]*(?:with )?(\d+) (?:db |sql |database )?queries(?:[.)]|$| in )`),
		// A clock that says it is one.
		newFilter(maxNoiseBytes, "time,now,today,zeit,heure,hora,ora ,tijd,czas,время",
			`(?:(?:current|server) (?:local |date and )?time(?: is)?|^local time|time now(?: is)?|it is (?:now|currently)|aktuelle (?:uhr)?zeit|serverzeit|heure (?:actuelle|du serveur)|hora (?:actual|atual|del servidor)|ora (?:attuale|corrente|del server)|huidige tijd|aktualny czas|текущее время) ?:? (`+stamp+`)`),
		newFilter(maxLabelBytes, "today is,heute ist,sommes le,hoy es,oggi è,hoje é,vandaag is",
			`^(?:today is|heute ist|nous sommes le|hoy es|oggi è|hoje é|vandaag is(?: het)?):? (?:der )?(`+stamp+`|`+date+`)\.?$`),
		// Ages, which grow by themselves.
		newFilter(maxNoiseBytes, ageHints, ago(shortUnits)),
		newFilter(maxLabelBytes, ageHints, ago(longUnits)),
		newFilter(maxLabelBytes, "just now,ago,gerade,soeben,instant,ahora,fa,agora,zojuist,только", wordStart+`(just now|moments ago|a moment ago|gerade eben|soeben|à l'instant|ahora mismo|poco fa|agora mesmo|zojuist|только что)(?:$| ?[|·•)]| by )`),
		newFilter(maxLabelBytes, "yesterday,gestern,hier,ayer,ieri,ontem,gisteren,wczoraj,вчера", `(?:^|(?:posted|updated|[|·•]) )(yesterday|gestern|hier|ayer|ieri|ontem|gisteren|wczoraj|вчера)(?:$| ?[|·•])`),
		// Counters.
		newFilter(maxNoiseBytes, viewHints, wordStart+`(`+count+` `+views+`)(?:\.?$| ?[|·•,)-]| \d| `+mask+`)|(?:^|[|·•,(\d`+mask+`-] ?|(?:page|total) )`+views+` ?: ?(`+count+`)`+wordEnd),
		newFilter(maxLabelBytes, whoHints, `^(?:`+period+` )?`+visitors+`(?: `+period+`)? ?: ?(`+count+`)$|^(`+count+` `+visitors+`)(?: `+period+`)?$|you are visitor (?:number |no\.? |#)?(`+count+`)|sie sind besucher (?:nr\.? |nummer )?(`+count+`)`),
		newFilter(maxLabelBytes, "times,mal ,fois,veces,volte,vezes,keer", wordStart+`(?:viewed|read|visited|accessed|vue?|lue?|consultée?|vist[oa]|leíd[oa]|lett[oa]|lid[oa]):? (`+count+`) (?:times|fois|veces|volte|vezes)|(`+count+`)[ -](?:mal|keer) (?:gelesen|aufgerufen|angesehen|bekeken|gelezen)`),
		newFilter(maxLabelBytes, "online,en ligne,en línea,viewing", `(`+count+` `+people+`(?: are| is)?) (?:currently )?(?:online|en ligne|en línea|viewing)|`+people+` (?:online|en ligne|en línea) ?: ?(`+count+`)`),
		// The name of the request that fetched the page.
		newFilter(maxNoiseBytes, "request,ray,trace,correlation,anfrage,requête,solicitud,richiesta", wordStart+`(?:(?:request|ray|trace|correlation|anfrage)[ _-]?id|id (?:de (?:la )?(?:requête|solicitud)|(?:della )?richiesta)) ?[:=#]? ?([\w-]*\d[\w-]*[a-z][\w-]*|[\w-]*[a-z][\w-]*\d[\w-]*|\d{12,})`),
	}
})

// maskNoise replaces what changes by itself from one load to the next.
func maskNoise(text string) string {
	if len(text) > maxNoiseBytes {
		return text
	}
	lower := lowerInPlace(text)
	length := len(text)
	for _, f := range filters() {
		if length > f.maxBytes || !containsAny(lower, f.hints) {
			continue
		}
		matches := f.pattern().FindAllStringSubmatchIndex(lower, -1)
		for i := len(matches) - 1; i >= 0; i-- {
			group := matches[i][2:]
			for group[0] < 0 {
				group = group[2:]
			}
			text = text[:group[0]] + mask + text[group[1]:]
			lower = lower[:group[0]] + mask + lower[group[1]:]
		}
	}
	return text
}

// lowerInPlace is strings.ToLower for the letters that keep their width, so that offsets hold.
func lowerInPlace(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

var (
	bareClock = lazyPattern(`^` + stamp + `$`)
	toSecond  = lazyPattern(`\d:(\d\d:\d\d)`)
	timeLabel = lazyPattern(`:$|deadline|\b(?:due|ends?)\b|clos|open|start|until|updat|modif|publish|last|frist|stand|aktualis|beginn|limite|jour|plazo|actualiz|scadenza|aggiorn|prazo|atualiz|bijgewerkt`)
)

// isBareClock reports whether a block is only the time of day, to the second. A time that a person
// chose is round, and one that records something has a label or belongs to a card.
func isBareClock(blocks []maintext.Block, i int) bool {
	b := &blocks[i]
	if b.Unit != 0 || b.Kind == maintext.TableRow || len(b.Text) > maxLabelBytes || strings.Count(b.Text, ":") < 2 {
		return false
	}
	exact := toSecond().FindStringSubmatch(b.Text)
	if exact == nil || !bareClock().MatchString(strings.ToLower(normalize(b.Text))) {
		return false
	}
	switch exact[1] {
	case "00:00", "15:00", "30:00", "45:00", "59:00", "59:59":
		return false
	}
	return i == 0 || len(blocks[i-1].Text) >= minStatementBytes || !timeLabel().MatchString(strings.ToLower(blocks[i-1].Text))
}
