package weburl

import "regexp"

var (
	oneTimeParameter = regexp.MustCompile(`(?i)(^|[&;])[^=&;]*(nonce|csrf|xsrf|token|formkey|form_key|sesskey|sectok)[^=&;]*=`)
	actionSegment    = regexp.MustCompile(`(?i)[/=_.-](log[-_]?(out|off)|sign[-_]?(out|off))([/&_.?-]|$)|` +
		`[/?&](edit|delete|destroy|remove|trash|revoke|cancel|approve|reject|toggle|unsubscribe|subscribe|unfollow|follow|mark[-_]?(all[-_]?)?(as[-_]?)?read|deconnexion|abmelden|esci)(\.\w+)?([/?=]|$)`)
	actionText = regexp.MustCompile(`(?i)^[^\pL]*((log|sign)[ -]?(me )?(out|off)\b.{0,40}|delete|remove|unsubscribe|mark (all )?(as )?read|` +
		`esci|disconnetti(ti)?|elimina|выйти( из .{0,20})?|выход|удалить|abmelden|ausloggen|löschen|(se )?déconne(xion|cter)|supprimer|cerrar sesión|salir|sair|uitloggen|wyloguj( się)?)[^\pL]*$`)
)

// ActsForMember is Acts for someone who is signed in. Far more links then do something, so any doubt
// counts, and so does the text of the link.
func (u URL) ActsForMember(linkText string) bool {
	return u.Acts(true) || oneTimeParameter.MatchString(u.Query()) || actionSegment.MatchString(u.RequestURI()) || actionText.MatchString(linkText)
}
