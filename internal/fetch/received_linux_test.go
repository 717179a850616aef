package fetch

import (
	"net"
	"testing"
	"time"
)

func TestTheTimeThatAnAnswerLayUnreadIsKnown(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	const unread, tick = 60 * time.Millisecond, 20 * time.Millisecond
	<-time.After(unread) // the kernel's clock cannot be set
	sent := time.Now()
	if _, err := server.Write([]byte("answer")); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	<-time.After(unread)
	if got := sinceReceived(client); got < unread-tick || got > time.Since(sent)+tick {
		t.Errorf("received %s ago, want about %s", got, time.Since(sent))
	}
}
