package mqtt_test

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/paho"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

// start runs Mosquitto, at which the account me:hunter/2 may use the topics below home/.
func start(t *testing.T, address string) (stop func()) {
	folder := t.TempDir()
	host, port, _ := net.SplitHostPort(address)
	self, _ := user.Current()
	const salt = "0123456789ab"
	hash := sha512.Sum512([]byte("hunter/2" + salt))
	for name, text := range map[string]string{
		"accounts": fmt.Sprintf("me:$6$%s$%s\n", base64.StdEncoding.EncodeToString([]byte(salt)), base64.StdEncoding.EncodeToString(hash[:])),
		"rights":   "user me\ntopic readwrite home/#\n",
		"conf":     fmt.Sprintf("user %s\nlistener %s %s\npassword_file %[4]s/accounts\nacl_file %[4]s/rights\nmax_packet_size 20000\n", self.Username, port, host, folder),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return channeltest.Start(t, []string{address}, "mosquitto", "-c", filepath.Join(folder, "conf"))
}

// listen returns what gives the next message below home/.
func listen(t *testing.T, address string) (next func() *paho.Publish) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	messages := make(chan *paho.Publish, 10)
	client := paho.NewClient(paho.ClientConfig{Conn: conn, OnPublishReceived: []func(paho.PublishReceived) (bool, error){func(p paho.PublishReceived) (bool, error) {
		messages <- p.Packet
		return true, nil
	}}})
	if _, err = client.Connect(t.Context(), &paho.Connect{CleanStart: true, KeepAlive: 60, Username: "me", UsernameFlag: true, Password: []byte("hunter/2"), PasswordFlag: true}); err == nil {
		_, err = client.Subscribe(t.Context(), &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{{Topic: "home/#"}}})
	}
	if err != nil {
		t.Fatal(err)
	}
	return func() *paho.Publish {
		select {
		case m := <-messages:
			return m
		case <-time.After(30 * time.Second):
			t.Fatal("no message came")
			return nil
		}
	}
}

func TestMosquitto(t *testing.T) {
	address, channels, p := channeltest.FreeAddress(t), channeltest.Channels(t, destination.Config{}), channeltest.Change(`5" kettle`, "b")
	stop := start(t, address)
	open := func(account, topic string) channel.Sender {
		return channeltest.Open(t, channels, "mqtt://"+account+address+"/"+topic)
	}
	sender := open("me:hunter%2F2@", "home/deals?retain=yes")
	channeltest.Send(t, sender, p)

	next := listen(t, address)
	retained := next()
	if e, err := event.Decode(retained.Payload); err != nil || e.ID != p.Events[0].ID || retained.Topic != "home/deals" || retained.Properties.ContentType != event.ContentType {
		t.Errorf("%v: %v", retained, err)
	}
	p.Template = `{"name": "{{.title}}"}`
	if channeltest.Send(t, sender, p); string(next().Payload) != `{"name": "5\" kettle"}` {
		t.Error("the template was not followed")
	}

	channeltest.Refused(t, sender, channeltest.Change("a", strings.Repeat("b", 30_000)), channel.Rejected)
	for _, refused := range []channel.Sender{open("me:hunter3@", "home/deals"), open("", "home/deals"), open("me:hunter%2F2@", "garage")} {
		reason := channeltest.Refused(t, refused, p, channel.Wait).Reason.Error()
		channeltest.Holds(t, strings.ToLower(reason), "not authorized")
		channeltest.Lacks(t, reason, "hunter")
	}

	stop()
	channeltest.Refused(t, open("me:hunter%2F2@", "home/deals"), p, channel.Wait)
	start(t, address)
	if sender.Send(t.Context(), p) != nil { // the first attempt may find the old connection dead
		channeltest.Send(t, sender, p)
	}
}
