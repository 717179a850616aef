package weburl

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	oneTimeParameter = regexp.MustCompile(`(?i)(^|[&;])[^=&;]*([^n]nonce|\bnonce|csrf|xsrf|token|formkey|form_key|sesskey|sectok)[^=&;]*=`)
	actionSegment    = regexp.MustCompile(`(?i)[/=_.-](log[-_]?(out|off)|sign[-_]?(out|off))([/&_.?-]|$)|` +
		`[/?&](edit|delete|destroy|remove|trash|revoke|cancel|approve|reject|toggle|unsubscribe|subscribe|unfollow|follow|mark[-_]?(all[-_]?)?(as[-_]?)?read|deconnexion|abmelden|ausloggen|esci|cerrar[-_]sesion|vyhod)(\.\w+)?([/?=]|$)`)
	signInPath = regexp.MustCompile(`(?i)((log|sign)[-_]?(in|on)|/(sso|saml2?|authorize))\b`)
	actionText = regexp.MustCompile(`(?i)^[^\pL]*((log|sign)[ -]?(me )?(out|off)\b.{0,40}|delete|remove|unsubscribe|mark (all )?(as )?read|` +
		`esci|disconnetti(ti)?|elimina|выйти( из .{0,20})?|выход|удалить|abmelden|ausloggen|löschen|(se )?déconne(xion|cter)|supprimer|cerrar sesión|salir|sair|uitloggen|wyloguj( się)?)[^\pL]*$`)
)

// ActsForMember is Acts for someone who is signed in. Far more links then do something, so any doubt
// counts, and so does the text of the link.
func (u URL) ActsForMember(linkText string) bool {
	return u.Acts(true) || oneTimeParameter.MatchString(u.Query()) || actionSegment.MatchString(u.RequestURI()) || actionText.MatchString(linkText)
}

// NamesSignIn reports whether a path is called as that of a sign-in form is.
func NamesSignIn(path string) bool { return signInPath.MatchString(path) }

// ReturnsTo reports whether the address names a page in its query, as a sign-in that is to lead back there does.
func (u URL) ReturnsTo(page URL) bool {
	query, _ := url.QueryUnescape(u.Query())
	return page.Path() != "/" && strings.Contains(query, page.Path())
}

// WithoutNonces returns the address without the parameters that guard an action, which differ in each session.
func (u URL) WithoutNonces() string {
	if u.Query() == "" {
		return u.String()
	}
	kept := slices.DeleteFunc(strings.Split(u.Query(), "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(strings.ToLower(parameter), "=")
		return strings.HasSuffix(name, "nonce") && !strings.HasSuffix(name, "annonce") || strings.Contains(name, "csrf") || slices.Contains(nonceNames, name)
	})
	return strings.Replace(u.String(), "?"+u.Query(), strings.TrimSuffix("?"+strings.Join(kept, "&"), "?"), 1)
}

var nonceNames = []string{"sectok", "sesskey", "form_key", "_token", "_xsrf", "authenticity_token"}
