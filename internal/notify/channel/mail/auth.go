package mail

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wneessen/go-mail/smtp"
)

// signIn picks a mechanism once the server has named its own. PLAIN and LOGIN go first: servers often
// offer the others although they keep passwords in a form with which those cannot work.
type signIn struct {
	smtp.Auth
	server *Server
}

func (a *signIn) Start(info *smtp.ServerInfo) (string, []byte, error) {
	s := a.server
	// Whether the connection must be encrypted is settled before this, by the server's settings.
	const unencrypted = true
	for _, mechanism := range []struct {
		name string
		auth smtp.Auth
	}{
		{"PLAIN", smtp.PlainAuth("", s.user, s.password, s.host, unencrypted)},
		{"LOGIN", smtp.LoginAuth(s.user, s.password, s.host, unencrypted)},
		{"SCRAM-SHA-256", smtp.ScramSHA256Auth(s.user, s.password)},
		{"SCRAM-SHA-1", smtp.ScramSHA1Auth(s.user, s.password)},
		{"CRAM-MD5", smtp.CRAMMD5Auth(s.user, s.password)},
	} {
		if slices.ContainsFunc(info.Auth, func(offered string) bool { return strings.EqualFold(offered, mechanism.name) }) {
			a.Auth = mechanism.auth
			return a.Auth.Start(info)
		}
	}
	return "", nil, fmt.Errorf("the server takes no password, only %s", strings.Join(info.Auth, ", "))
}
