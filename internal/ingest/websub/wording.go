package websub

import "github.com/freshet/freshet/internal/problem"

var (
	errDenied = problem.Phrase("hub_denied", problem.Text{
		EN: "the hub denied the subscription{1}",
		IT: "l’hub ha rifiutato l’iscrizione{1}",
		RU: "хаб отклонил подписку{1}",
	})
	privateHub = problem.Phrase("hub_private", problem.Text{
		EN: "only a private source that was added on the command line may use a private hub",
		IT: "solo una fonte privata aggiunta dalla riga di comando può usare un hub privato",
		RU: "частным хабом может пользоваться только частный источник, добавленный из командной строки",
	})
)
