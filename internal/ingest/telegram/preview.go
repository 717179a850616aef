// Package telegram reads Telegram channels: a public one through its web preview, and any that the
// bot belongs to as its posts arrive.
package telegram

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/extract/tgpreview"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// maxPages bounds how far a poll pages back, at about 20 posts a page.
	maxPages     = 500
	maxPageBytes = 4 << 20
	// privatePrefix starts the name of a channel that has only a number, as in its links: t.me/c/1234.
	privatePrefix = "c/"
)

// Name returns the channel that an address names, in lower case; "" if it names none.
func Name(address weburl.URL) string {
	parts := strings.Split(strings.ToLower(strings.Trim(address.Path(), "/")), "/")
	switch {
	case !source.OnTelegram(address):
		return parts[len(parts)-1]
	case len(parts) > 1 && parts[0] == "c":
		return privatePrefix + parts[1]
	case len(parts) > 1 && parts[0] == "s":
		return parts[1]
	}
	return parts[0]
}

// Private reports whether an address names a channel that only its members can read.
func Private(address weburl.URL) bool { return strings.HasPrefix(Name(address), privatePrefix) }

// Reader returns the reader of channels.
func Reader() ingest.Reader { return ingest.Timeline{Posts: readPreview, ObeysRobots: true} }

// readPreview reads the preview of the channel at an address. On another host than Telegram's, that
// is the address itself.
func readPreview(ctx context.Context, address weburl.URL, get ingest.Get, since *source.Bookmark) (posts ingest.Posts, err error) {
	if Private(address) {
		return posts, nil
	}
	preview := address
	if source.OnTelegram(address) {
		if preview, err = address.Resolve("/s/" + Name(address)); err != nil {
			return posts, err
		}
	}
	var seen int64
	if since != nil {
		seen, _ = strconv.ParseInt(since.ID, 10, 64)
	}
	newest := seen
	for pages, before := 1, int64(0); ; pages++ {
		page, err := readPage(ctx, get, preview, before)
		if err != nil {
			return ingest.Posts{}, err
		}
		for _, p := range slices.Backward(page.Posts) {
			switch newest = max(newest, p.Number); {
			case p.Service, before > 0 && p.Number >= before:
			case p.Number > seen:
				posts.Fresh = append(posts.Fresh, p.Item)
			default:
				posts.Older = append(posts.Older, p.Item)
			}
		}
		if since == nil || page.Before <= seen+1 || before > 0 && page.Before >= before {
			break
		}
		if before = page.Before; pages == maxPages {
			posts.Warnings = []error{errGap.With(seen, before, maxPages)}
			break
		}
	}
	posts.Bookmark.ID = strconv.FormatInt(newest, 10)
	return posts, nil
}

func readPage(ctx context.Context, get ingest.Get, preview weburl.URL, before int64) (page tgpreview.Page, err error) {
	address := preview
	if before > 0 {
		if address, err = preview.Resolve("?" + strings.TrimPrefix(preview.Query()+"&before=", "&") + strconv.FormatInt(before, 10)); err != nil {
			return page, err
		}
	}
	// Telegram sends a channel without a preview away from /s/.
	stays := func(hop fetch.Hop) bool {
		return strings.Contains(hop.To.Path(), "/s/") || !strings.Contains(hop.From.Path(), "/s/")
	}
	response, err := get(ctx, fetch.Request{URL: address, MaxBytes: maxPageBytes, Follow: stays})
	if err != nil {
		return page, err
	}
	if response.Status != http.StatusOK && response.Location.IsZero() {
		return page, ingest.ErrAnswered.With(address.Key(), ingest.StatusText(response.Status))
	}
	if page, err = tgpreview.Parse(response.Body); errors.Is(err, tgpreview.ErrNoPreview) {
		err = errNoPreview.With(preview.Key())
	}
	return page, err
}

var (
	errGap = problem.Phrase("telegram_gap", problem.Text{
		EN: "the posts between {1} and {2} were not read: a poll pages back {3} pages at most",
		IT: "i post tra {1} e {2} non sono stati letti: un controllo torna indietro al massimo di {3} pagine",
		RU: "посты между {1} и {2} не прочитаны: опрос листает назад не больше {3} страниц",
	})
	errNoPreview = problem.Phrase("telegram_no_preview", problem.Text{
		EN: "{1} has no preview: it is private, restricted or no channel",
		IT: "{1} non ha un’anteprima: è privato, limitato o non è un canale",
		RU: "у {1} нет предпросмотра: он закрыт, ограничен или это не канал",
	}, problem.Remedy{
		EN: "check the name, or add Freshet's bot to the channel",
		IT: "controlla il nome, o aggiungi il bot di Freshet al canale",
		RU: "проверьте имя или добавьте бота Freshet в канал",
	})
)
