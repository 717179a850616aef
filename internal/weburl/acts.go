package weburl

import (
	"path"
	"slices"
	"strings"
)

// Acts reports whether requesting the address may do something, such as lock a page for editing or sign
// out. Where its link is marked nofollow, any action but showing something counts.
func (u URL) Acts(nofollow bool) bool {
	for parameter := range strings.FieldsFuncSeq(strings.ToLower(u.Query()), func(r rune) bool { return r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(parameter, "=")
		switch name {
		case "_wpnonce", "nonce", "sectok", "sesskey", "add-to-cart", "add_to_cart", "add_to_wishlist", "replytocom", "logout", "veaction":
			return true
		case "do", "action", "act", "cmd", "op", "task", "mode":
			if isAction(value) || nofollow && !shows(value) {
				return true
			}
		}
	}
	switch strings.ToLower(strings.TrimSuffix(path.Base(u.Path()), path.Ext(u.Path()))) {
	case "logout", "log-out", "logoff", "signout", "sign-out", "sign_out":
		return true
	case "edit", "delete":
		return nofollow
	}
	return false
}

func isAction(verb string) bool {
	switch verb {
	case "edit", "delete", "remove", "logout", "signout", "revert", "rollback", "purge", "subscribe", "unsubscribe", "watch", "unwatch", "vote":
		return true
	}
	return false
}

func shows(verb string) bool {
	return verb == "" || slices.ContainsFunc([]string{"view", "show", "display", "detail", "list", "read", "get", "download"},
		func(word string) bool { return strings.Contains(verb, word) })
}
