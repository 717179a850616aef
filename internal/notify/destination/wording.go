package destination

import "github.com/freshet/freshet/internal/problem"

// How each kind of destination is written, and what else can be wrong with one.
var (
	formWebhook = problem.Phrase("form_webhook", problem.Text{
		EN: "a webhook is https://HOST/PATH",
		IT: "un webhook è https://HOST/PATH",
		RU: "вебхук задаётся как https://HOST/PATH",
	})
	formOwnBody = problem.Phrase("form_own_body", problem.Text{
		EN: "a webhook is https://HOST/PATH, and a template gives it a body of your own",
		IT: "un webhook è https://HOST/PATH, e un modello gli dà il corpo che vuoi",
		RU: "вебхук задаётся как https://HOST/PATH, а своё тело запроса ему даёт шаблон",
	})
	formTelegram = problem.Phrase("form_telegram", problem.Text{
		EN: "a Telegram chat is telegram:CHAT_ID, as in telegram:123456789 or telegram:-1001234567890, or telegram:@CHANNEL; add :TOPIC_ID for a forum's topic",
		IT: "una chat di Telegram è telegram:CHAT_ID, come telegram:123456789 o telegram:-1001234567890, oppure telegram:@CHANNEL; aggiungi :TOPIC_ID per l’argomento di un forum",
		RU: "чат Telegram задаётся как telegram:CHAT_ID, например telegram:123456789 или telegram:-1001234567890, либо telegram:@CHANNEL; для темы форума добавьте :TOPIC_ID",
	})
	formOwnBot = problem.Phrase("form_own_bot", problem.Text{
		EN: "a Telegram chat with a bot of its own is tgram://BOT_TOKEN/CHAT_ID",
		IT: "una chat di Telegram con un proprio bot è tgram://BOT_TOKEN/CHAT_ID",
		RU: "чат Telegram со своим ботом задаётся как tgram://BOT_TOKEN/CHAT_ID",
	})
	formMail = problem.Phrase("form_mail", problem.Text{
		EN: "a mailbox is mailto:ADDRESS with one address, as in mailto:me@example.org; the server and its account go in FRESHET_SMTP",
		IT: "una casella di posta è mailto:ADDRESS con un solo indirizzo, come mailto:me@example.org; il server e il suo account vanno in FRESHET_SMTP",
		RU: "почтовый ящик задаётся как mailto:ADDRESS с одним адресом, например mailto:me@example.org; сервер и его учётная запись указываются в FRESHET_SMTP",
	})
	formNATS = problem.Phrase("form_nats", problem.Text{
		EN: "a NATS subject is nats://HOST/SUBJECT with no wildcard, as in nats://localhost:4222/freshet.events",
		IT: "un subject NATS è nats://HOST/SUBJECT senza caratteri jolly, come nats://localhost:4222/freshet.events",
		RU: "тема NATS задаётся как nats://HOST/SUBJECT без подстановочных знаков, например nats://localhost:4222/freshet.events",
	})
	formMQTT = problem.Phrase("form_mqtt", problem.Text{
		EN: "an MQTT topic is mqtt://HOST/TOPIC with no wildcard, or mqtts://… for TLS; its one option is ?retain=yes",
		IT: "un topic MQTT è mqtt://HOST/TOPIC senza caratteri jolly, o mqtts://… per TLS; l’unica opzione è ?retain=yes",
		RU: "тема MQTT задаётся как mqtt://HOST/TOPIC без подстановочных знаков или mqtts://… для TLS; единственный параметр — ?retain=yes",
	})
	formNtfy = problem.Phrase("form_ntfy", problem.Text{
		EN: "an ntfy topic is ntfy://HOST/TOPIC, as in ntfy://ntfy.sh/my-topic, with up to 64 of A-Z, a-z, 0-9, _ and - in the topic",
		IT: "un topic ntfy è ntfy://HOST/TOPIC, come ntfy://ntfy.sh/my-topic, con al massimo 64 caratteri tra A-Z, a-z, 0-9, _ e - nel topic",
		RU: "тема ntfy задаётся как ntfy://HOST/TOPIC, например ntfy://ntfy.sh/my-topic; в теме до 64 знаков из A-Z, a-z, 0-9, _ и -",
	})
	formSlack = problem.Phrase("form_slack", problem.Text{
		EN: "a Slack destination is the webhook's address with slack:// for https://, as in slack://hooks.slack.com/services/T…/B…/TOKEN",
		IT: "una destinazione Slack è l’indirizzo del webhook con slack:// al posto di https://, come slack://hooks.slack.com/services/T…/B…/TOKEN",
		RU: "для Slack укажите адрес вебхука со slack:// вместо https://, например slack://hooks.slack.com/services/T…/B…/TOKEN",
	})
	formDiscord = problem.Phrase("form_discord", problem.Text{
		EN: "a Discord destination is the webhook's address with discord:// for https://, as in discord://discord.com/api/webhooks/ID/TOKEN",
		IT: "una destinazione Discord è l’indirizzo del webhook con discord:// al posto di https://, come discord://discord.com/api/webhooks/ID/TOKEN",
		RU: "для Discord укажите адрес вебхука с discord:// вместо https://, например discord://discord.com/api/webhooks/ID/TOKEN",
	})
	formMatrix = problem.Phrase("form_matrix", problem.Text{
		EN: "a Matrix room is matrix://TOKEN@HOST/#ROOM:SERVER, or with USER:PASSWORD for the token, or !ID for the room; it takes no options",
		IT: "una stanza Matrix è matrix://TOKEN@HOST/#ROOM:SERVER, anche con USER:PASSWORD al posto del token, o !ID al posto della stanza; non ha opzioni",
		RU: "комната Matrix задаётся как matrix://TOKEN@HOST/#ROOM:SERVER, можно с USER:PASSWORD вместо токена или !ID вместо комнаты; параметров нет",
	})
	formGotify = problem.Phrase("form_gotify", problem.Text{
		EN: "a Gotify destination is gotify://HOST/TOKEN with an application's token; its one option is ?priority=0 to 10",
		IT: "una destinazione Gotify è gotify://HOST/TOKEN con il token di un’applicazione; l’unica opzione è ?priority= da 0 a 10",
		RU: "для Gotify укажите gotify://HOST/TOKEN с токеном приложения; единственный параметр — ?priority= от 0 до 10",
	})
	formMattermost = problem.Phrase("form_mattermost", problem.Text{
		EN: "a Mattermost destination is the webhook's address with mattermost:// for https://, as in mattermost://HOST/hooks/TOKEN; its one option is ?channel=NAME",
		IT: "una destinazione Mattermost è l’indirizzo del webhook con mattermost:// al posto di https://, come mattermost://HOST/hooks/TOKEN; l’unica opzione è ?channel=NAME",
		RU: "для Mattermost укажите адрес вебхука с mattermost:// вместо https://, например mattermost://HOST/hooks/TOKEN; единственный параметр — ?channel=NAME",
	})
	formSignal = problem.Phrase("form_signal", problem.Text{
		EN: "a Signal destination is signal://HOST/FROM/TO, with the host of a signal-cli-rest-api server, numbers such as +15551234567, and group.ID for a group",
		IT: "una destinazione Signal è signal://HOST/FROM/TO, con l’host di un server signal-cli-rest-api, numeri come +15551234567, e group.ID per un gruppo",
		RU: "для Signal укажите signal://HOST/FROM/TO с хостом сервера signal-cli-rest-api, номерами вида +15551234567 и group.ID для группы",
	})
	formGoogleChat = problem.Phrase("form_googlechat", problem.Text{
		EN: "a Google Chat destination is the webhook's address with googlechat:// for https://, with its key and token and no thread",
		IT: "una destinazione Google Chat è l’indirizzo del webhook con googlechat:// al posto di https://, con key e token e senza thread",
		RU: "для Google Chat укажите адрес вебхука с googlechat:// вместо https://, с key и token и без цепочки",
	})
	formTeams = problem.Phrase("form_teams", problem.Text{
		EN: "a Teams destination is the address of a Workflows webhook with teams:// for https://; Office 365 connectors are retired",
		IT: "una destinazione Teams è l’indirizzo di un webhook di Workflows con teams:// al posto di https://; i connettori di Office 365 sono dismessi",
		RU: "для Teams укажите адрес вебхука Workflows с teams:// вместо https://; соединители Office 365 больше не работают",
	})
	formPushover = problem.Phrase("form_pushover", problem.Text{
		EN: "a Pushover destination is pushover://USER_KEY@APP_TOKEN, with /DEVICE if you like; its one option is ?priority=-2 to 1",
		IT: "una destinazione Pushover è pushover://USER_KEY@APP_TOKEN, con /DEVICE se vuoi; l’unica opzione è ?priority= da -2 a 1",
		RU: "для Pushover укажите pushover://USER_KEY@APP_TOKEN, при желании с /DEVICE; единственный параметр — ?priority= от -2 до 1",
	})
	errScheme = problem.Phrase("destination_scheme", problem.Text{
		EN: "a destination starts with {1} or {2}",
		IT: "una destinazione inizia con {1} o {2}",
		RU: "адрес получателя начинается с {1} или {2}",
	})
	errMalformed = problem.Phrase("destination_malformed", problem.Text{
		EN: "the destination is not valid: {1}",
		IT: "la destinazione non è valida: {1}",
		RU: "получатель указан неверно: {1}",
	})
	errTooLong = problem.Phrase("destination_too_long", problem.Text{
		EN: "the destination is over the limit of {1} bytes",
		IT: "la destinazione supera il limite di {1} byte",
		RU: "адрес получателя длиннее предела в {1} байт",
	})
	errSeveral = problem.Phrase("destination_several", problem.Text{
		EN: "the address names several chats or topics: give each as a destination of its own",
		IT: "l’indirizzo indica più chat o topic: indica ciascuno come destinazione a sé",
		RU: "в адресе несколько чатов или тем: укажите каждый отдельным получателем",
	})
	errChatAsWebhook = problem.Phrase("destination_is_chat", problem.Text{
		EN: "{1} takes messages, not CloudEvents: write {2}:// in place of {3}://",
		IT: "{1} accetta messaggi, non CloudEvents: scrivi {2}:// al posto di {3}://",
		RU: "{1} принимает сообщения, а не CloudEvents: напишите {2}:// вместо {3}://",
	})
)
