package weburl

import "github.com/freshet/freshet/internal/problem"

// What can be wrong with an address. Its caller knows whose fault that is, and gives the class.
var (
	errEmpty = problem.Phrase("address_empty", problem.Text{
		EN: "the address is empty: give one such as https://example.org",
		IT: "l’indirizzo è vuoto: indicane uno come https://example.org",
		RU: "адрес пуст: укажите, например, https://example.org",
	})
	errHostName = problem.Phrase("address_host_name", problem.Text{
		EN: "{1:q} is not a host name: write it like example.org",
		IT: "{1:q} non è un nome di host: scrivilo come example.org",
		RU: "{1:q} — не имя хоста: напишите его как example.org",
	})
	errSpace = problem.Phrase("address_space", problem.Text{
		EN: "{1:q} has a space in it: remove it, or write it as %20",
		IT: "{1:q} contiene uno spazio: toglilo, o scrivilo come %20",
		RU: "в {1:q} есть пробел: уберите его или напишите как %20",
	})
	errPath = problem.Phrase("address_path", problem.Text{
		EN: "{1:q} is a path: give a web address such as https://example.org",
		IT: "{1:q} è un percorso: indica un indirizzo web come https://example.org",
		RU: "{1:q} — это путь: укажите веб-адрес, например https://example.org",
	})
	errMailbox = problem.Phrase("address_mailbox", problem.Text{
		EN: "{1:q} looks like an e-mail address: give a web address such as https://example.org",
		IT: "{1:q} sembra un indirizzo e-mail: indica un indirizzo web come https://example.org",
		RU: "{1:q} похоже на адрес почты: укажите веб-адрес, например https://example.org",
	})
	errNoHost = problem.Phrase("address_no_host", problem.Text{
		EN: "{1:q} has no host name: give an address such as https://example.org",
		IT: "{1:q} non ha un nome di host: indica un indirizzo come https://example.org",
		RU: "в {1:q} нет имени хоста: укажите адрес, например https://example.org",
	})
	errMistyped = problem.Phrase("address_mistyped", problem.Text{
		EN: "{1:q} is not a web address: write it as {2}",
		IT: "{1:q} non è un indirizzo web: scrivilo come {2}",
		RU: "{1:q} — не веб-адрес: напишите {2}",
	})
	errTwoSchemes = problem.Phrase("address_two_schemes", problem.Text{
		EN: "{1:q} has two schemes: write it as {2}",
		IT: "{1:q} ha due schemi: scrivilo come {2}",
		RU: "в {1:q} две схемы: напишите {2}",
	})
	errOtherScheme = problem.Phrase("address_other_scheme", problem.Text{
		EN: "{1:q} starts with {2:q}: {3}",
		IT: "{1:q} inizia con {2:q}: {3}",
		RU: "{1:q} начинается с {2:q}: {3}",
	})
	errMalformed = problem.Phrase("address_malformed", problem.Text{
		EN: "{1} is not a web address: check its host name and port",
		IT: "{1} non è un indirizzo web: controlla nome dell’host e porta",
		RU: "{1} — не веб-адрес: проверьте имя хоста и порт",
	})
)
