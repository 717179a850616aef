package change

import (
	"regexp"
	"strings"
	"sync"
)

// wording is how one kind of error page speaks, in lower case.
type wording struct {
	kind ErrorPage
	// sentence can mean little else, in the first lines of a page.
	sentence *regexp.Regexp
	// name is a whole title or first line. It is enough on a page that says nothing more;
	// any other page must also have the words in support.
	name, support *regexp.Regexp
}

var (
	nameSeparator = lazyPattern(` [|·•–—»-] | :: `)
	// describesErrors finds a page that explains an error message and so quotes it.
	describesErrors = lazyPattern(`\b(?:how to|how do i|what is|what does|means|indicates|status code|rfc ?\d|example|bedeutet|signifie|significa|betekent)\b[^.]`)
)

func anyOf(patterns ...string) string { return `(?:` + strings.Join(patterns, "|") + `)` }

func sentences(patterns ...string) *regexp.Regexp {
	const apology = `(?:(?:(?:we're |we are )?sorry|oops|désolé|lo sentimos|spiacenti|leider)[,!.]? (?:but )?)?`
	return regexp.MustCompile(`(?:^|[.!…] )` + apology + anyOf(patterns...))
}

func wholeNames(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:oops|sorry)[,!.]* )?` + anyOf(patterns...) + `[ .!…?]*$`)
}

var wordings = sync.OnceValue(func() []wording { return []wording{challenge(), maintenance(), notFound()} })

func challenge() wording {
	return wording{
		kind: Challenge,
		sentence: sentences(
			`(?:we are |we're |please wait while we(?: are)? )?(?:check|verify)(?:ing)? your browser(?: before|[.…]|$)`,
			`checking if the site connection is secure`,
			`(?:please )?(?:verify(?:ing)?|confirm|prove|making sure)(?: that)? you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)`,
			`enable javascript and cookies to continue`, `please enable js and disable any ad ?blocker`,
			`(?:please )?complete the security check to (?:access|continue)`, `press (?:&|and) hold to confirm`,
			`our systems have detected unusual traffic`, `request unsuccessful\. \w+ incident id`,
			`the requested url was rejected`, `you have been blocked$`,
			`you(?: are|'re) (?:now )?in (?:a|the|our) (?:virtual |online )?(?:queue|waiting room)(?:[.!,]|$)`, `you are now in line(?:[.!]|$)`,
			`(?:bitte )?bestätigen sie, dass sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind`, `ihr browser wird (?:über|ge)prüft`,
			`sie befinden sich (?:jetzt )?in (?:der|einer) warteschlange`,
			`(?:veuillez )?(?:vérifi|confirm)e[rz] que vous (?:êtes (?:un )?humain|n'êtes pas un robot)`, `vous êtes dans (?:la|une) file d'attente`,
			`(?:verifi(?:que|ca|cando)|confirm[ae]) que (?:usted es|eres|você é) (?:u[nm] )?(?:ser )?humano`, `estás? en (?:la|una) (?:cola|fila|sala de espera) virtual`,
			`(?:verifica|conferma) (?:di essere|che sei) (?:un )?(?:essere )?umano`, `sei in coda(?:[.!]|$)`,
			`(?:bevestig|verifieer) dat (?:u|je) een mens bent`, `potwierdź, że jesteś człowiekiem`, `подтвердите, что вы (?:не робот|человек)`,
		),
		name: wholeNames(
			`just a moment`, `one moment, please`, `checking your browser.*`, `attention required`, `are you a (?:robot|human)`,
			`(?:human|bot|browser) verification`, `robot check`, `pardon our interruption`, `access denied`, `403 forbidden`,
			`(?:429 )?too many requests`, `nur einen moment`, `zugriff verweigert`, `un instant`, `vérification de votre navigateur`,
			`accès refusé`, `un momento`, `comprobando (?:su|tu) navegador`, `acceso denegado`, `ci siamo quasi`, `accesso negato`,
			`um momento`, `even geduld`, `проверка браузера`,
		),
		support: regexp.MustCompile(`javascript|please wait|few seconds|captcha|ddos|ray id|you were a bot|permission to access|been blocked`),
	}
}

func maintenance() wording {
	const (
		site    = `(?:(?:this|the|our) )?(?:web ?)?site(?: is|'s)`
		now     = `(?: currently| temporarily)?`
		planned = `(?:some )?(?:scheduled |planned |routine )?`
		// With a date or a place after it, the sentence is an announcement.
		ends = `(?: (?:right now|at the moment))?(?:[.!,]|$| and (?:will|should|we))`
	)
	return wording{
		kind: Maintenance,
		sentence: sentences(
			site+now+` (?:(?:down|offline|unavailable) (?:for|due to)|under(?:going)?|in) `+planned+`maintenance(?: mode)?`+ends,
			`we(?: are|'re)`+now+` (?:down|offline) for `+planned+`maintenance`+ends,
			site+now+` unavailable`+ends, `briefly unavailable for scheduled maintenance`,
			`the server is temporarily unable to service your request`, `the server encountered an internal error`,
			`error establishing a database connection`, `there has been a critical error on (?:this|your) website`,
			`the website encountered an unexpected error`, `(?:could not|unable to|can't|cannot) connect to (?:the |local )?(?:database|mysql)(?: server)?(?:[.!:]|$| through)`,
			`sqlstate\[\w+\] \[\d+\]`, `fatal error: .* on line \d+`, `no healthy upstream$`,
			`(?:diese|die|unsere) (?:web)?(?:seite|site) (?:befindet sich|ist|wird) (?:derzeit |zurzeit |momentan |gerade |vorübergehend )?(?:im wartungsmodus|gewartet|wegen wartungsarbeiten (?:vorübergehend )?nicht (?:erreichbar|verfügbar))`+ends,
			`fehler beim aufbau einer datenbankverbindung`,
			`(?:(?:ce|le|notre) )?site (?:web )?(?:est )?(?:actuellement |temporairement )?en (?:cours de )?maintenance`+ends, `erreur lors de la connexion à la base de données`,
			`(?:(?:este|el|nuestro) )?sitio (?:web )?(?:está |se encuentra )?(?:actualmente |temporalmente )?en mantenimiento`+ends, `error al establecer una conexión con la base de datos`,
			`(?:(?:questo|il) )?sito (?:web )?(?:è )?(?:attualmente |temporaneamente |momentaneamente )?in manutenzione`+ends, `errore nello stabilire una connessione al database`,
			`(?:(?:este|o) )?site (?:está )?(?:temporariamente )?em manutenção`+ends,
			`(?:deze|de|onze) (?:web)?site is (?:momenteel |tijdelijk )?in onderhoud`+ends,
			`сайт (?:временно )?(?:находится |закрыт )?на техническ\pL+ обслуживани`,
		),
		name: wholeNames(
			`(?:(?:http )?(?:error )?50[0234]\W+)?(?:internal server error|bad gateway|service (?:temporarily )?unavailable|gateway time-?out)`,
			`database (?:connection )?error`, `(?:site |website )?(?:down for|under) maintenance`, `maintenance mode`,
			`we(?:'ll| will) be (?:right back|back (?:soon|shortly))`, `wartungsmodus`, `przerwa techniczna`,
		),
		support: regexp.MustCompile(`try again|check back|back (?:online|soon|shortly)|^(?:nginx|apache|openresty)|später|gleich wieder`),
	}
}

func notFound() wording {
	const (
		code = `(?:(?:http )?(?:error|fehler|erreur|errore|erro|fout|błąd|ошибка) )?404(?: error)?`
		name = `(?:(?:page|file) not found|nothing here|seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|pagina non trovata|` +
			`página não encontrada|pagina niet gevonden|nie znaleziono strony|strona nie została znaleziona|sidan (?:hittades inte|kunde inte hittas)|страница не найдена)`
	)
	return wording{
		kind: NotFound,
		sentence: sentences(
			`(?:the|this|that) (?:requested )?page(?: (?:that )?you(?: are|'re| were| have)? (?:looking for|requested))? (?:(?:could not|couldn't|cannot|can't) be found|was not found|(?:does not|doesn't) exist)(?:[.!,]|$| or )`,
			`we (?:could not|couldn't|cannot|can't) find (?:the|that|this) page`, `the requested url (?:\S+ )?was not found on this server`,
			`(?:die|diese) (?:von ihnen )?(?:angeforderte |gesuchte |gewünschte |aufgerufene )?seite (?:wurde|konnte|existiert) (?:leider )?nicht(?: gefunden|[.!]|$)`,
			`(?:la|cette) page (?:demandée |que vous (?:re)?cherchez )?(?:n'existe (?:pas|plus)|est introuvable)`,
			`(?:la|esta) página (?:solicitada |que (?:buscas?|estás? buscando) )?no (?:existe|se (?:ha encontrado|encuentra))`,
			`(?:la|questa) pagina (?:richiesta |che (?:cerchi|stai cercando) )?non (?:esiste|è stata trovata)`,
			`(?:a|esta) página (?:solicitada |que (?:você )?procura )?não (?:existe|foi encontrada)`,
			`(?:de|deze) (?:opgevraagde )?pagina (?:die (?:u|je) zoekt )?(?:bestaat niet|is niet gevonden)`,
		),
		name:    wholeNames(code+`(?:\W+(?:not found|`+name+`))?`, name+`(?:\W+`+code+`\)?)?`, `not found`),
		support: regexp.MustCompile(`home ?page|go (?:back|home)|back to|(?:try|use) (?:a|the|our) search|been (?:re)?moved|startseite|accueil|inicio|início|главн`),
	}
}
