package mail_test

import (
	"encoding/base64"
	"net"
	"net/textproto"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
)

// relay serves one session. As with Postfix over hashed passwords, only PLAIN and LOGIN work, whatever it offers.
func relay(t *testing.T, mechanisms, toRecipient string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		text, encode := textproto.NewConn(conn), func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
		ask := func(reply string) string {
			_ = text.PrintfLine("%s", reply)
			line, _ := text.ReadLine()
			return line
		}
		for line := ask("220 relay"); line != ""; {
			reply := "250 ok"
			switch verb, rest, _ := strings.Cut(line, " "); verb {
			case "EHLO":
				reply = "250-relay\r\n250 AUTH " + mechanisms
			case "AUTH":
				reply = "535 5.7.8 Error: authentication failed"
				if rest == "PLAIN "+encode("\x00me\x00hunter2") && strings.Contains(mechanisms, "PLAIN") ||
					rest == "LOGIN" && ask("334 "+encode("Username:")) == encode("me") && ask("334 "+encode("Password:")) == encode("hunter2") {
					reply = "235 ok"
				}
			case "RCPT":
				reply = toRecipient
			case "DATA":
				_ = text.PrintfLine("354 go on")
				_, _ = text.ReadDotBytes()
			case "QUIT":
				reply = "221 bye"
			}
			line = ask(reply)
		}
	}()
	return "smtp://me:hunter2@" + listener.Addr().String()
}

func TestARightPasswordWorksWhateverIsOffered(t *testing.T) {
	p := channeltest.Change("a", "b")
	for _, mechanisms := range []string{"SCRAM-SHA-256 CRAM-MD5 PLAIN LOGIN", "CRAM-MD5 LOGIN", "LOGIN"} {
		channeltest.Send(t, open(t, relay(t, mechanisms, "250 ok"), "me@example.org"), p)
	}
	channeltest.Holds(t, channeltest.Refused(t, open(t, relay(t, "XOAUTH2", ""), "me@example.org"), p, channel.Wait).Reason.Error(), "only XOAUTH2")
}

func TestOnlyAMissingMailboxIsGone(t *testing.T) {
	for reply, want := range map[string]channel.RefusalKind{
		"554 5.7.1 <sender@example.org>: Relay access denied":                 channel.Wait,
		"550 relay not permitted":                                             channel.Wait,
		"550 5.1.0 <freshet@localhost>: Sender address rejected":              channel.Wait,
		"550 5.1.1 <sender@example.org>: User unknown in relay recipient map": channel.Gone,
		"550 no mailbox sender@example.org":                                   channel.Gone,
	} {
		channeltest.Refused(t, open(t, relay(t, "PLAIN", reply), "sender@example.org"), channeltest.Change("a", "b"), want)
	}
}
