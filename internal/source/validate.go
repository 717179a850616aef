package source

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	maxNameLength  = 80
	maxConcurrency = 256
	// maxMaxSize keeps a body within what both databases take as one value.
	maxMaxSize = 900 * MB
)

// Invalidf returns an untranslated problem of the class problem.Invalid.
func Invalidf(format string, args ...any) error {
	return problem.Errorf(problem.Invalid, format, args...)
}

func isNameRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '_' || r == '-'
}

// CheckName refuses a name that would need quoting in a command or an address.
func CheckName(what any, name string) error {
	if name == "" || len(name) > maxNameLength || strings.ContainsAny(name[:1], "-.") ||
		strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) {
		return errBadName.With(what, name, maxNameLength)
	}
	return nil
}

func (s *Source) validate() error {
	if err := s.checkNames(); err != nil {
		return err
	}
	for _, setting := range AllSettings() {
		for _, value := range setting.Chosen(&s.Chosen) {
			if err := setting.checkOption(value); err != nil {
				return err
			}
		}
	}
	switch {
	case s.MaxPages < 0:
		return errMaxPages.With(s.MaxPages)
	case s.SpareChecks < 0:
		return errSpareChecks.With(s.SpareChecks)
	case s.MaxSize < 1 || s.MaxSize > maxMaxSize:
		return errMaxSize.With(s.MaxSize, maxMaxSize)
	case s.RevisitMin > s.RevisitMax:
		return errRevisitBounds.With(s.RevisitMin, s.RevisitMax)
	case s.MaxConcurrency < 1 || s.MaxConcurrency > maxConcurrency:
		return errMaxConcurrency.With(s.MaxConcurrency, maxConcurrency)
	case s.Timeout <= 0:
		return errZeroDuration.With(problem.Field("timeout"), "30s")
	case s.ErrorPause <= 0:
		return errZeroDuration.With(problem.Field("error-pause"), "3d")
	case s.KeepVersions < 1:
		return errKeepVersions.With(s.KeepVersions)
	}
	for _, address := range s.Sitemaps {
		if _, err := s.URL.Resolve(address); err != nil {
			return errSitemap.With(address, err)
		}
	}
	for _, line := range s.Headers {
		// The line is not quoted back, as it may hold a credential.
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(strings.TrimSpace(name)) || !httpguts.ValidHeaderFieldValue(value) {
			return errHeader
		}
	}
	if err := s.validateRequest(); err != nil {
		return err
	}
	schedule, err := s.cron()
	if schedule != nil && schedule.Next(time.Unix(0, 0).UTC()).IsZero() {
		return errNoSuchDay.With(s.Schedule)
	}
	return err
}

var severalAddresses = regexp.MustCompile(`[,;]\s|\s(/|https?://)|(?i:\.(xml|gz|txt))[,;|](/|https?://)`)

// checkTypos rejects values that are valid but almost certainly mistakes. Values that the source already had are
// allowed, so that it can still be edited.
func (s *Settings) checkTypos(before *Settings) error {
	for _, list := range []struct {
		field       problem.Field
		now, before []weburl.Pattern
	}{{"include", s.Include, before.Include}, {"exclude", s.Exclude, before.Exclude}} {
		for _, pattern := range list.now {
			if err := pattern.CheckTyped(); err != nil && !slices.Contains(list.before, pattern) {
				return problem.In(list.field, err)
			}
		}
	}
	for _, address := range s.Sitemaps {
		if severalAddresses.MatchString(address) && !slices.Contains(before.Sitemaps, address) {
			return errSeveralSitemaps
		}
	}
	return nil
}

func (r Render) validate() error {
	setting, _ := SettingNamed("render")
	return setting.checkOption(string(r))
}

var (
	errBadName = problem.Define(problem.Invalid, "bad_name",
		problem.Text{EN: "{1} {2:q}", IT: "{1} {2:q}", RU: "{1} {2:q}"},
		problem.Remedy{
			EN: "use up to {3} letters, digits, dots, dashes and underscores, starting with a letter or digit",
			IT: "usa fino a {3} lettere latine, cifre, punti, trattini e trattini bassi, iniziando con una lettera o una cifra",
			RU: "допустимо до {3} латинских букв, цифр, точек, дефисов и подчёркиваний, в начале — буква или цифра",
		})
	errMaxPages = problem.Define(problem.Invalid, "bad_max_pages",
		problem.Text{EN: "{--max-pages} {1}", IT: "{--max-pages} {1}", RU: "{--max-pages} {1}"},
		problem.Remedy{
			EN: "give a positive number, or 0 for no limit",
			IT: "indica un numero positivo, o 0 per nessun limite",
			RU: "укажите положительное число или 0, чтобы снять ограничение",
		})
	errSpareChecks = problem.Define(problem.Invalid, "bad_spare_checks",
		problem.Text{EN: "{--spare-checks} {1}", IT: "{--spare-checks} {1}", RU: "{--spare-checks} {1}"},
		problem.Remedy{
			EN: "give a positive number, or 0 to check only the pages that are due",
			IT: "indica un numero positivo, o 0 per controllare solo le pagine in scadenza",
			RU: "укажите положительное число или 0, чтобы проверять страницы только по сроку",
		})
	errMaxSize = problem.Define(problem.Invalid, "bad_max_size",
		problem.Text{EN: "{--max-size} {1}", IT: "{--max-size} {1}", RU: "{--max-size} {1}"},
		problem.Remedy{EN: "give a size between 1B and {2}", IT: "indica una dimensione tra 1B e {2}", RU: "укажите размер от 1B до {2}"})
	errRevisitBounds = problem.Define(problem.Invalid, "bad_revisit_bounds",
		problem.Text{
			EN: "{--revisit-min} {1} is longer than {--revisit-max} {2}",
			IT: "{--revisit-min} {1} supera {--revisit-max} {2}",
			RU: "{--revisit-min} {1} больше, чем {--revisit-max} {2}",
		})
	errMaxConcurrency = problem.Define(problem.Invalid, "bad_max_concurrency",
		problem.Text{EN: "{--max-concurrency} {1}", IT: "{--max-concurrency} {1}", RU: "{--max-concurrency} {1}"},
		problem.Remedy{EN: "give a number from 1 to {2}", IT: "indica un numero da 1 a {2}", RU: "укажите число от 1 до {2}"})
	errZeroDuration = problem.Define(problem.Invalid, "zero_duration",
		problem.Text{
			EN: "{1} must be longer than 0, such as {2}",
			IT: "{1} deve superare 0, ad esempio {2}",
			RU: "значение {1} должно быть больше 0, например {2}",
		})
	errKeepVersions = problem.Define(problem.Invalid, "bad_keep_versions",
		problem.Text{EN: "{--keep-versions} {1}", IT: "{--keep-versions} {1}", RU: "{--keep-versions} {1}"},
		problem.Remedy{
			EN: "at least the current version is kept, so give 1 or more",
			IT: "la versione attuale è sempre conservata, quindi indica almeno 1",
			RU: "текущая версия хранится всегда, поэтому укажите 1 или больше",
		})
	errSitemap = problem.Define(problem.Invalid, "bad_sitemap",
		problem.Text{EN: "{--sitemap} {1:q}: {2}", IT: "{--sitemap} {1:q}: {2}", RU: "{--sitemap} {1:q}: {2}"})
	errSeveralSitemaps = problem.Define(problem.Invalid, "several_sitemaps",
		problem.Text{
			EN: "{--sitemap} has several addresses in one value",
			IT: "{--sitemap} ha più indirizzi in un solo valore",
			RU: "в {--sitemap} несколько адресов записаны как один",
		},
		problem.Remedy{
			EN:  "give each separately",
			IT:  "indicali separatamente",
			RU:  "укажите каждый отдельно",
			CLI: "repeat the flag for each",
		})
	errHeader = problem.Define(problem.Invalid, "bad_header",
		problem.Text{
			EN: "{--header} must be one line of the form 'Name: value'",
			IT: "{--header} richiede una riga nella forma 'Nome: valore'",
			RU: "в {--header} нужна одна строка вида 'Имя: значение'",
		})
	errNoSuchDay = problem.Define(problem.Invalid, "schedule_without_day",
		problem.Text{
			EN: "{--schedule} {1:q} names a day that no month has",
			IT: "{--schedule} {1:q} indica un giorno che nessun mese ha",
			RU: "в {--schedule} {1:q} указан день, которого нет ни в одном месяце",
		})
)
