package fetch

import "github.com/freshet/freshet/internal/problem"

// The words for each kind of Error. They take the address, the cause in brackets, and for some the proxy.
var (
	errAtProxy = problem.Define(problem.Unreachable, "fetch_proxy",
		problem.Text{
			EN: "{1}: cannot get through the proxy {3}{2}",
			IT: "{1}: impossibile passare dal proxy {3}{2}",
			RU: "{1}: не удаётся пройти через прокси {3}{2}",
		},
		problem.Remedy{
			EN: "check its address and password in {--proxy} or HTTPS_PROXY, and that it allows this site",
			IT: "controlla indirizzo e password in {--proxy} o HTTPS_PROXY, e che consenta questo sito",
			RU: "проверьте его адрес и пароль в {--proxy} или HTTPS_PROXY и разрешён ли в нём этот сайт",
		})
	errNoHost = problem.Define(problem.Unreachable, "fetch_dns",
		problem.Text{
			EN: "{1}: cannot find the host{2}",
			IT: "{1}: host non trovato{2}",
			RU: "{1}: хост не найден{2}",
		},
		problem.Remedy{
			EN: "check the spelling of the address and your network connection; behind a proxy, give {--proxy}",
			IT: "controlla come è scritto l’indirizzo e la connessione; dietro un proxy, indica {--proxy}",
			RU: "проверьте написание адреса и подключение к сети; за прокси укажите {--proxy}",
		})
	errNoConnectionByProxy = problem.Define(problem.Unreachable, "fetch_connect_by_proxy",
		problem.Text{
			EN: "{1}: cannot connect through the proxy {3}{2}",
			IT: "{1}: impossibile connettersi tramite il proxy {3}{2}",
			RU: "{1}: не удаётся подключиться через прокси {3}{2}",
		},
		problem.Remedy{
			EN: "check the address and port, and that the site is up",
			IT: "controlla indirizzo e porta, e che il sito sia attivo",
			RU: "проверьте адрес, порт и работает ли сайт",
		})
	errNoConnection = problem.Define(problem.Unreachable, "fetch_connect",
		problem.Text{
			EN: "{1}: cannot connect{2}",
			IT: "{1}: impossibile connettersi{2}",
			RU: "{1}: не удаётся подключиться{2}",
		},
		problem.Remedy{
			EN: "check the address and port, and that the site is up; behind a proxy, give {--proxy}",
			IT: "controlla indirizzo e porta, e che il sito sia attivo; dietro un proxy, indica {--proxy}",
			RU: "проверьте адрес, порт и работает ли сайт; за прокси укажите {--proxy}",
		})
	errBadCertificate = problem.Define(problem.Unreachable, "fetch_certificate",
		problem.Text{
			EN: "{1}: the site's certificate is not valid{2}",
			IT: "{1}: il certificato del sito non è valido{2}",
			RU: "{1}: сертификат сайта недействителен{2}",
		},
		problem.Remedy{
			EN: "check the address, or set SSL_CERT_FILE to trust a private authority",
			IT: "controlla l’indirizzo, o imposta SSL_CERT_FILE per un’autorità privata",
			RU: "проверьте адрес или задайте SSL_CERT_FILE, чтобы доверять своему центру сертификации",
		})
	errNoTLS = problem.Define(problem.Unreachable, "fetch_tls",
		problem.Text{
			EN: "{1}: cannot set up TLS{2}",
			IT: "{1}: impossibile stabilire TLS{2}",
			RU: "{1}: не удаётся установить TLS{2}",
		},
		problem.Remedy{
			EN: "check that the site serves https on this port",
			IT: "controlla che il sito offra https su questa porta",
			RU: "проверьте, работает ли https на этом порту",
		})
	errTimedOut = problem.Define(problem.Unreachable, "fetch_timeout",
		problem.Text{
			EN: "{1}: timed out{2}",
			IT: "{1}: tempo scaduto{2}",
			RU: "{1}: время ожидания истекло{2}",
		},
		problem.Remedy{
			EN: "try again later, or raise {--timeout}",
			IT: "riprova più tardi, o aumenta {--timeout}",
			RU: "повторите позже или увеличьте {--timeout}",
		})
	errOverSize = problem.Define(problem.Unreachable, "fetch_too_large",
		problem.Text{
			EN: "{1}: too large{2}",
			IT: "{1}: troppo grande{2}",
			RU: "{1}: слишком большой размер{2}",
		},
		problem.Remedy{
			EN: "raise {--max-size} to keep it",
			IT: "aumenta {--max-size} per conservarlo",
			RU: "чтобы сохранить, увеличьте {--max-size}",
		})
	errBadRedirect = problem.Define(problem.Unreachable, "fetch_redirect",
		problem.Text{
			EN: "{1}: cannot follow the redirect{2}",
			IT: "{1}: impossibile seguire il reindirizzamento{2}",
			RU: "{1}: не удаётся пройти по перенаправлению{2}",
		},
		problem.Remedy{
			EN: "check the address in a browser",
			IT: "controlla l’indirizzo in un browser",
			RU: "проверьте адрес в браузере",
		})
	errByGuard = problem.Define(problem.Unreachable, "fetch_guarded",
		problem.Text{
			EN: "{1}: refused by the address guard{2}",
			IT: "{1}: rifiutato dal controllo degli indirizzi{2}",
			RU: "{1}: отклонено проверкой адресов{2}",
		},
		problem.Remedy{
			EN: "to read a private address, add it as a source of its own on the command line",
			IT: "per leggere un indirizzo privato, aggiungilo come fonte dalla riga di comando",
			RU: "чтобы читать частный адрес, добавьте его как источник в командной строке",
		})
	errPutOff = problem.Define(problem.Unreachable, "fetch_postponed",
		problem.Text{
			EN: "{1}: postponed{2}",
			IT: "{1}: rinviato{2}",
			RU: "{1}: отложено{2}",
		},
		problem.Remedy{
			EN: "try again after that",
			IT: "riprova dopo",
			RU: "повторите после этого",
		})
	errBrokenAnswer = problem.Define(problem.Unreachable, "fetch_broken",
		problem.Text{
			EN: "{1}: the answer was broken{2}",
			IT: "{1}: la risposta era danneggiata{2}",
			RU: "{1}: ответ повреждён{2}",
		},
		problem.Remedy{
			EN: "try again later",
			IT: "riprova più tardi",
			RU: "повторите позже",
		})
)
