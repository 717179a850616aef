package push

import "github.com/freshet/freshet/internal/problem"

// Why a source is or is not pushed to.
var (
	theHub = problem.Phrase("push_hub", problem.Text{
		EN: "the hub",
		IT: "l’hub",
		RU: "хаб",
	})
	theAccount = problem.Phrase("push_account", problem.Text{
		EN: "the account",
		IT: "l’account",
		RU: "аккаунт",
	})
	missedItem = problem.Phrase("push_missed", problem.Text{
		EN: "a poll at {1} found an item that {2} had not pushed; polls slow down again after {3} more pushes",
		IT: "un controllo del {1} ha trovato un elemento che {2} non aveva inviato; i controlli rallentano di nuovo dopo altri {3} push",
		RU: "опрос в {1} нашёл запись, которую {2} не прислал; до замедления опросов осталось уведомлений: {3}",
	})
	isPushing = problem.Phrase("push_in_force", problem.Text{
		EN: "polls are only a safety net, as {1} pushes",
		IT: "i controlli sono solo una rete di sicurezza, perché {1} invia i push",
		RU: "опросы — лишь подстраховка, так как {1} сам присылает новости",
	})
	canPush = problem.Phrase("push_possible", problem.Text{
		EN: "this server has no public address, to which {1} could push",
		IT: "questo server non ha un indirizzo pubblico a cui {1} possa inviare i push",
		RU: "у этого сервера нет публичного адреса, на который {1} мог бы присылать новости",
	}, getAddress)
	notVerified = problem.Phrase("push_not_verified", problem.Text{
		EN: "the hub has not yet verified the subscription; check that it can reach {1}",
		IT: "l’hub non ha ancora verificato l’iscrizione; controlla che possa raggiungere {1}",
		RU: "хаб ещё не подтвердил подписку; проверьте, доступен ли ему {1}",
	})
	notAccepted = problem.Phrase("push_not_accepted", problem.Text{
		EN: "the account has not yet accepted the follow; it may approve followers by hand, or be unable to reach {1}",
		IT: "l’account non ha ancora accettato la richiesta; forse approva a mano chi lo segue, o non raggiunge {1}",
		RU: "аккаунт ещё не принял подписку; возможно, он одобряет подписчиков вручную или ему недоступен {1}",
	})
	errPrivate = problem.Phrase("push_private", problem.Text{
		EN: "{1} is a private address, which the address guard refuses: {2}",
		IT: "{1} è un indirizzo privato, che il controllo degli indirizzi rifiuta: {2}",
		RU: "{1} — частный адрес, и проверка адресов его не пропускает: {2}",
	})
	errAnswered = problem.Phrase("push_answered", problem.Text{
		EN: "{1} answered {2} {3}{4}",
		IT: "{1} ha risposto {2} {3}{4}",
		RU: "{1} ответил {2} {3}{4}",
	})
	lapsed = problem.Phrase("push_lapsed", problem.Text{
		EN: "the lease has lapsed, and only a server with a public address renews it",
		IT: "l’iscrizione è scaduta, e solo un server con un indirizzo pubblico la rinnova",
		RU: "срок подписки истёк, а продлить её может только сервер с публичным адресом",
	}, getAddress)
)

var getAddress = problem.Remedy{
	EN:  "whoever runs the server can give it one",
	IT:  "chi gestisce il server può assegnarglielo",
	RU:  "его может задать администратор сервера",
	CLI: "run `freshet serve` with --public-url",
}
