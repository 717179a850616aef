// Command apache crawls the PostgreSQL manual twice from a real Apache with Debian's compression, and counts the answers to each run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite/nginx"
)

const configuration = `ServerName localhost
Listen %s
DocumentRoot %q
PidFile apache.pid
ErrorLog error.log
CustomLog access.log "%%>s"
User nobody
Group nogroup
TypesConfig /etc/mime.types
`

func main() {
	program := flag.String("freshet", "", "the binary to run; default: build it")
	flag.Parse()
	if err := run(context.Background(), *program); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, program string) (err error) {
	address, err := testserver.FreeAddress()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "freshet-apache-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program, err = binary.Freshet(ctx, program, dir); err != nil {
		return err
	}
	text := fmt.Appendf(nil, configuration, address, nginx.PostgreSQLDocs)
	for _, module := range []string{"mpm_event", "authz_core", "mime", "dir", "filter", "deflate"} {
		text = append(fmt.Appendf(nil, "LoadModule %s_module /usr/lib/apache2/modules/mod_%[1]s.so\n", module), text...)
	}
	text = append(text, "AddOutputFilterByType DEFLATE text/html\n"...)
	if err := os.WriteFile(filepath.Join(dir, "apache.conf"), text, 0o600); err != nil {
		return err
	}
	server, err := testserver.Run(dir, "tcp", address, "/usr/sbin/apache2", "-X", "-d", dir, "-f", "apache.conf")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	accessLog := filepath.Join(dir, "access.log")
	for _, name := range []string{"First run", "Revisit"} {
		crawl := exec.CommandContext(ctx, program, "--data", filepath.Join(dir, "data"), "crawl", "http://"+address+"/", "--revisit-max", "0", "--render", "never")
		if out, err := crawl.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, out)
		}
		lines, err := os.ReadFile(accessLog)
		if err := errors.Join(err, os.Truncate(accessLog, 0)); err != nil {
			return err
		}
		statuses := map[string]int{}
		for status := range strings.FieldsSeq(string(lines)) {
			statuses[status]++
		}
		fmt.Printf("%s: answers by status %v\n", name, statuses)
	}
	return nil
}
