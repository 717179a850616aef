package cms

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"

	"github.com/freshet/freshet/internal/testkit/testserver"
)

const wordPress = "/usr/share/wordpress"

// StartWordPress runs a town's site of about 40 pages in the theme Twenty Twenty-One, and makes the further edits.
// It needs Debian's wordpress with its three themes, php-cli, php-mysql, php-xml and mariadb-server.
func StartWordPress(ctx context.Context, further ...Edit) (_ *Site, err error) {
	s, err := newSite(wordPress)
	if s == nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	content := filepath.Join(s.dir, "www", "wp-content")
	if err := errors.Join(err, os.MkdirAll(filepath.Join(content, "uploads"), 0o700),
		os.Symlink(wordPress+"/wp-content/themes", filepath.Join(content, "themes")),
		os.Symlink(filepath.Join(s.dir, "php", "plugins"), filepath.Join(content, "mu-plugins"))); err != nil {
		return nil, err
	}
	if err := s.startMariaDB(ctx); err != nil {
		return nil, err
	}
	if err := s.startPHP(filepath.Dir(content), "wordpress.php"); err != nil {
		return nil, err
	}
	// Each of these takes effect when WordPress next starts.
	for _, edits := range [][]Edit{{edit("install")}, {Theme("twentytwentyone")}, town(), further, {edit("permalinks")}} {
		if err := s.Apply(ctx, edits...); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Site) startMariaDB(ctx context.Context) error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "db"), "--user=" + me.Username,
		"--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0"}
	install := exec.CommandContext(ctx, "mariadb-install-db", append(options, "--skip-test-db", "--skip-name-resolve")...)
	if out, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("mariadb-install-db: %w\n%s", err, out)
	}
	socket := filepath.Join(s.dir, "db.sock")
	server, err := testserver.Run(s.dir, "unix", socket, append(append([]string{"/usr/sbin/mariadbd"}, options...),
		"--socket="+socket, "--skip-networking", "--skip-grant-tables", "--query-cache-type=1", "--query-cache-size=32M")...)
	if err == nil {
		s.servers = append(s.servers, server)
	}
	return err
}
