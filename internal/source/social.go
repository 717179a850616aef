package source

import (
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// The kinds of source that have posts and no pages.
const (
	Telegram  Kind = "telegram"
	Fediverse Kind = "fediverse"
)

// The formats of their posts.
const (
	TelegramPost Format = "telegram"
	ActivityPub  Format = "activitypub"
)

// ProfileOf turns the handle @user@host into the address host/@user, and reports whether it was one.
func ProfileOf(typed string) (string, bool) {
	handle, marked := strings.CutPrefix(strings.TrimSpace(typed), "@")
	user, host, found := strings.Cut(handle, "@")
	if !marked || !found || user == "" || host == "" || strings.ContainsAny(user+host, "@/?#") {
		return typed, false
	}
	return host + "/@" + user, true
}

// OnTelegram reports whether an address is one of Telegram's own links.
func OnTelegram(address weburl.URL) bool {
	host := strings.TrimPrefix(address.Hostname(), "www.")
	return host == "t.me" || host == "telegram.me"
}
