package fediverse

import "github.com/freshet/freshet/internal/problem"

var (
	errObjects = problem.Phrase("account_objects", problem.Text{
		EN: "{1} says {2}, so Freshet does not read it; only the account's owner can change that",
		IT: "{1} dichiara {2}, quindi Freshet non lo legge; solo il titolare dell’account può cambiarlo",
		RU: "у {1} указано {2}, поэтому Freshet его не читает; изменить это может только владелец",
	})
	errAccountDeleted = problem.Phrase("follow_account_deleted", problem.Text{
		EN: "the account has been deleted",
		IT: "l’account è stato eliminato",
		RU: "аккаунт удалён",
	})
	errFollowRefused = problem.Phrase("follow_refused", problem.Text{
		EN: "the account has refused to be followed",
		IT: "l’account ha rifiutato la richiesta di seguirlo",
		RU: "аккаунт отклонил подписку",
	})
	privateInbox = problem.Phrase("inbox_private", problem.Text{
		EN: "an inbox may be private only for a private source, and with `serve --allow-private`",
		IT: "una inbox può essere privata solo per una fonte privata, e con `serve --allow-private`",
		RU: "inbox может быть частным только у частного источника и при `serve --allow-private`",
	})
	errUnknownHandle = problem.Phrase("unknown_handle", problem.Text{
		EN: "{1} does not know @{2} ({3})",
		IT: "{1} non conosce @{2} ({3})",
		RU: "{1} не знает @{2} ({3})",
	}, problem.Remedy{
		EN: "check the handle",
		IT: "controlla il nome dell’account",
		RU: "проверьте имя аккаунта",
	})
	errNoAccount = problem.Phrase("no_activitypub_account", problem.Text{
		EN: "{1} is no ActivityPub account",
		IT: "{1} non è un account ActivityPub",
		RU: "{1} — не аккаунт ActivityPub",
	}, problem.Remedy{
		EN: "check the handle, and give it as @user@host",
		IT: "controlla il nome dell’account, e scrivilo come @utente@host",
		RU: "проверьте имя и укажите его как @user@host",
	})
	errOlderUnread = problem.Phrase("older_posts_unread", problem.Text{
		EN: "older posts were not read: {1}",
		IT: "i post più vecchi non sono stati letti: {1}",
		RU: "более старые посты не прочитаны: {1}",
	})
	errFarBack = problem.Phrase("posts_far_back", problem.Text{
		EN: "older posts were not read: a poll pages back {1} pages at most",
		IT: "i post più vecchi non sono stati letti: un controllo torna indietro al massimo di {1} pagine",
		RU: "более старые посты не прочитаны: опрос листает назад не больше {1} страниц",
	})
	errSharedUnread = problem.Phrase("shared_post_unread", problem.Text{
		EN: "a shared post was left out: {1}",
		IT: "un post condiviso è stato tralasciato: {1}",
		RU: "репост пропущен: {1}",
	})
	errNoOutbox = problem.Phrase("outbox_unread", problem.Text{
		EN: "the outbox cannot be read ({1})",
		IT: "l’outbox non si può leggere ({1})",
		RU: "список постов не удаётся прочитать ({1})",
	}, problem.Remedy{
		EN:  "posts arrive only while a server with a public address follows the account",
		IT:  "i post arrivano solo finché un server con un indirizzo pubblico segue l’account",
		RU:  "посты приходят, только пока на аккаунт подписан сервер с публичным адресом",
		CLI: "posts arrive only while `freshet serve --public-url` follows the account",
	})
)
