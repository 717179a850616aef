package testserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5"
)

// StartPostgres starts a PostgreSQL that never waits for its disk, unless settings of the form
// name=value say otherwise. Its URL names an empty database.
func StartPostgres(settings ...string) (*Server, error) {
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
		if len(debian) == 0 {
			return nil, fmt.Errorf("PostgreSQL is %w", ErrNotInstalled)
		}
		initdb = debian[len(debian)-1]
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "freshet-postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "postgres://freshet@127.0.0.1:" + port + "/postgres?sslmode=disable", dir: dir, signal: "INT"}
	s.ready = func() error { return s.exec("SELECT 1") }
	as, err := unprivileged(dir, "postgres")
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	create := slices.Concat(as, []string{initdb, "-D", "data", "-U", "freshet", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"})
	command := exec.Command(create[0], create[1:]...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("initdb: %w\n%s", err, output), s.Close())
	}
	s.command = slices.Concat(as, []string{filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""})
	for _, setting := range append([]string{"fsync=off", "full_page_writes=off", "max_connections=400"}, settings...) {
		s.command = append(s.command, "-c", setting)
	}
	if err := s.Start(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// unprivileged hands dir to another user if this is root, whom servers refuse, and
// returns the words that run a command as that user.
func unprivileged(dir, name string) ([]string, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	owner, err := user.Lookup(name)
	if err != nil {
		return nil, err
	}
	return []string{"setpriv", "--reuid", owner.Uid, "--regid", owner.Gid, "--clear-groups"}, os.Chown(dir, number(owner.Uid), number(owner.Gid))
}

func (s *Server) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.URL)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
