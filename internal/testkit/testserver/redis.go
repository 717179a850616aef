package testserver

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"
)

// StartRedis starts a Redis that saves nothing, so that a restart empties it.
func StartRedis(options ...string) (*Server, error) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		if program, err = exec.LookPath("valkey-server"); err != nil {
			return nil, fmt.Errorf("redis-server is %w", ErrNotInstalled)
		}
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "freshet-redis-")
	if err != nil {
		return nil, err
	}
	s := &Server{
		URL: "redis://127.0.0.1:" + port, dir: dir, signal: "KILL",
		command: append([]string{program, "--bind", "127.0.0.1", "--port", port, "--save", ""}, options...),
		ready:   func() error { return ping("127.0.0.1:" + port) },
	}
	if err := s.Start(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func ping(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(time.Second)); err != nil {
		return err
	}
	if _, err := conn.Write([]byte("PING\r\n")); err != nil {
		return err
	}
	_, err = bufio.NewReader(conn).ReadString('\n')
	return err
}
