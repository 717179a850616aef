// Package mail sends messages through the operator's SMTP server.
package mail

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
)

const maxReasonRunes = 300

// Sender mails one address.
type Sender struct {
	Server *Server
	Dial   channel.Dial
	Clock  clock.Clock
	To     string
}

// Send hands the parcel to the server as one mail, in plain text and HTML.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	mail, err := s.compose(p)
	if err != nil {
		return &channel.Refusal{Kind: channel.Gone, Reason: errAddress.With(err)}
	}
	client, err := s.Server.client(s.Dial)
	if err != nil {
		return err
	}
	// The library heeds the context only while it dials; afterwards its own timeout ends the attempt.
	done := make(chan error, 1)
	go func() {
		session, err := client.DialToSMTPClientWithContext(ctx)
		if err != nil {
			done <- err
			return
		}
		if err = ctx.Err(); err == nil {
			err = client.SendWithSMTPClient(session, mail)
		}
		if client.CloseWithSMTPClient(session) != nil {
			session.Close()
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		// Once the server has the mail, a failed farewell is no reason to send it again.
		if err == nil || mail.IsDelivered() {
			return nil
		}
		return s.refusal(err)
	}
}

// Close does nothing: each mail has its own connection.
func (Sender) Close() error { return nil }

func (s Sender) compose(p channel.Parcel) (*gomail.Msg, error) {
	m := p.Message()
	mail := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(mail.From(s.Server.from.String()), mail.To(s.To)); err != nil {
		return nil, err
	}
	mail.Subject(message.Unencoded(m.Title))
	mail.SetDateWithValue(s.Clock.Now())
	mail.SetMessageIDWithValue(s.messageID(p))
	mail.SetGenHeader("Auto-Submitted", "auto-generated") // RFC 3834 §5: no out-of-office replies
	mail.SetBodyString(gomail.TypeTextPlain, m.String())
	mail.AddAlternativeString(gomail.TypeTextHTML, page(m))
	return mail, nil
}

// messageID is the same for a repeat, which lets a mailbox drop it.
func (s Sender) messageID(p channel.Parcel) string {
	hash := sha256.New()
	fmt.Fprintln(hash, p.Subscription, s.To, p.Total)
	for i := range p.Events {
		fmt.Fprintln(hash, p.Events[i].Source, p.Events[i].DeliveryID())
	}
	from := s.Server.from.Address
	return fmt.Sprintf("%x%s", hash.Sum(nil)[:16], from[strings.LastIndexByte(from, '@'):])
}

func page(m message.Message) string {
	style := message.Style{Text: html.EscapeString, Link: func(title, address string) string {
		return `<a href="` + html.EscapeString(address) + `">` + html.EscapeString(title) + "</a>"
	}}
	if m.Worded {
		return "<!doctype html>\n<p>" + strings.Join(m.Body(style), "<br>\n") + "</p>\n"
	}
	return "<!doctype html>\n<h3>" + style.Linked(m.Title, m.Link) + "</h3>\n" +
		"<p>" + strings.Join(m.Body(style), "<br>\n") + "</p>\n" +
		"<p><small>" + style.Text(m.Footer()) + "</small></p>\n"
}

// refusal blames the recipient or the mail only for a permanent answer to that very step. Any
// other fault is the server's or its settings', and the mail waits until that is mended.
func (s Sender) refusal(err error) *channel.Refusal {
	said := message.OneLine(channel.Scrub(err.Error(), s.Server.password), maxReasonRunes)
	refusal := &channel.Refusal{Reason: errServer.With(s.Server.host, said)}
	failure, ok := errors.AsType[*gomail.SendError](err)
	switch {
	case !ok:
		refusal.Advise(checkServer)
	case failure.ErrorCode() < 550:
	case failure.Reason == gomail.ErrSMTPRcptTo && ourFault(strings.ReplaceAll(err.Error(), s.To, "")):
		refusal.Advise(checkSender)
	case failure.Reason == gomail.ErrSMTPRcptTo:
		refusal.Kind = channel.Gone
	case failure.Reason == gomail.ErrSMTPDataClose:
		refusal.Kind = channel.Rejected
	}
	return refusal
}

var (
	// noMailbox and notAllowed match the enhanced status codes of RFC 3463, and the words of servers that have none.
	noMailbox  = regexp.MustCompile(`\b5\.1\.(1|2|3|6|10)\b`)
	notAllowed = regexp.MustCompile(`(?i)\b5\.(7\.\d+|1\.[78])\b|relay|sender|authenticat|helo|client host`)
)

// ourFault reports whether the refusal of a recipient is about the sender. Postfix holds such verdicts back until then.
func ourFault(said string) bool { return notAllowed.MatchString(said) && !noMailbox.MatchString(said) }

var (
	errNoServer = problem.Phrase("mail_no_server", problem.Text{
		EN: "FRESHET_SMTP is not set: set it to " + form,
		IT: "sul server manca FRESHET_SMTP: impostala a smtp://USER:PASSWORD@HOST:587?from=ADDRESS, o smtps://… per TLS fin dall’inizio",
		RU: "на сервере не задана FRESHET_SMTP: задайте её как smtp://USER:PASSWORD@HOST:587?from=ADDRESS или smtps://… для TLS с самого начала",
	})
	errAddress = problem.Phrase("mail_address", problem.Text{
		EN: "cannot address the mail: {1}",
		IT: "impossibile indirizzare l’e-mail: {1}",
		RU: "не удаётся адресовать письмо: {1}",
	})
	errServer = problem.Phrase("mail_server_said", problem.Text{
		EN: "mail server {1}: {2}",
		IT: "server di posta {1}: {2}",
		RU: "почтовый сервер {1}: {2}",
	})
	checkServer = problem.Phrase("mail_check_server", problem.Text{
		EN: "if it lasts, check FRESHET_SMTP",
		IT: "se continua, controlla FRESHET_SMTP",
		RU: "если это не пройдёт, проверьте FRESHET_SMTP",
	})
	checkSender = problem.Phrase("mail_check_sender", problem.Text{
		EN: "the server does not send for this account or sender, so check FRESHET_SMTP",
		IT: "il server non invia per questo account o mittente, quindi controlla FRESHET_SMTP",
		RU: "сервер не отправляет почту от этой учётной записи или отправителя, поэтому проверьте FRESHET_SMTP",
	})
)
