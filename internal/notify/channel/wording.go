package channel

import "github.com/freshet/freshet/internal/problem"

// Why a parcel was not taken.
var (
	errAdvised = problem.Phrase("destination_advice", problem.Text{
		EN: "{1}; {2}",
		IT: "{1}; {2}",
		RU: "{1}; {2}",
	})
	errSaid = problem.Phrase("destination_said", problem.Text{
		EN: "{1}: {2}",
		IT: "{1}: {2}",
		RU: "{1}: {2}",
	})
	errAnswered = problem.Phrase("destination_answered", problem.Text{
		EN: "{1} answered {2}",
		IT: "{1} ha risposto {2}",
		RU: "{1} ответил {2}",
	})
	errRedirected = problem.Phrase("destination_redirects", problem.Text{
		EN: "{1}: redirects are not followed, so give the final address",
		IT: "{1}: i reindirizzamenti non vengono seguiti, quindi indica l’indirizzo finale",
		RU: "{1}: перенаправления не выполняются, поэтому укажите конечный адрес",
	})
	errWebPage = problem.Phrase("destination_web_page", problem.Text{
		EN: "{1} answered with a web page in place of a receipt: check the address, and that no sign-in stands before it",
		IT: "{1} ha risposto con una pagina web al posto di una ricevuta: controlla l’indirizzo, e che non sia protetto da un accesso",
		RU: "{1} ответил веб-страницей вместо подтверждения: проверьте адрес и то, что перед ним нет страницы входа",
	})
	errSilent = problem.Phrase("destination_silent", problem.Text{
		EN: "{1} did not answer within {2}",
		IT: "{1} non ha risposto entro {2}",
		RU: "{1} не ответил за {2}",
	})
	errUnreached = problem.Phrase("destination_unreached", problem.Text{
		EN: "cannot reach {1}: {2}",
		IT: "impossibile raggiungere {1}: {2}",
		RU: "не удаётся связаться с {1}: {2}",
	})
	errTemplate = problem.Phrase("destination_template", problem.Text{
		EN: "the template failed: {1}",
		IT: "il modello non ha funzionato: {1}",
		RU: "шаблон не сработал: {1}",
	})
	errNextTurn = problem.Phrase("destination_next_turn", problem.Text{
		EN: "the service's rate allows the next message in {1}",
		IT: "il limite del servizio consente il prossimo messaggio tra {1}",
		RU: "лимит сервиса разрешит следующее сообщение через {1}",
	})
	errRateSpent = problem.Phrase("destination_rate_spent", problem.Text{
		EN: "other messages have used up the service's rate",
		IT: "altri messaggi hanno esaurito il limite del servizio",
		RU: "лимит сервиса исчерпан другими сообщениями",
	})
)
