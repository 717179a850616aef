package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/testkit/testdoc"
)

func unchanged(_ int, paragraph string) string { return paragraph }

// watchLongFiles has the binary read a PDF, and then the same with one figure changed. The first process also compiles the reader.
func watchLongFiles(ctx context.Context, program string) error {
	dir, err := os.MkdirTemp("", "documents")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program, err = binary.Freshet(ctx, program, dir); err != nil {
		return err
	}
	var served atomic.Pointer[[]byte]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".pdf") {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(*served.Load())
	}))
	defer server.Close()
	freshet := func(arguments ...string) (out []byte, cost string, err error) {
		cmd := exec.CommandContext(ctx, program, arguments...)
		cmd.Env = []string{"FRESHET_DATA=" + filepath.Join(dir, "data"), "XDG_CACHE_HOME=" + filepath.Join(dir, "cache")}
		if out, err = cmd.CombinedOutput(); err != nil {
			return nil, "", fmt.Errorf("%s: %w", out, err)
		}
		state := cmd.ProcessState
		return out, fmt.Sprintf("%.1f CPU-seconds and %d MB", (state.UserTime() + state.SystemTime()).Seconds(), state.SysUsage().(*syscall.Rusage).Maxrss/1000), nil
	}
	for i, pages := range []int{200, 200, 2000} {
		address := fmt.Sprintf("%s/report-%d.pdf", server.URL, i)
		served.Store(new(testdoc.Report(pages, unchanged).Bytes()))
		_, first, err := freshet("crawl", address)
		if err != nil {
			return err
		}
		served.Store(new(testdoc.Report(pages, func(_ int, text string) string { return strings.Replace(text, " 137.3 is 40 ", " 137.3 is 25 ", 1) }).Bytes()))
		_, second, err := freshet("crawl", address)
		if err != nil {
			return err
		}
		out, _, err := freshet("diff", address, "--json")
		var diff event.Change
		if err = cmp.Or(err, json.Unmarshal(out, &diff)); err != nil {
			return err
		}
		fmt.Printf("%d pages: first run %s; the change %s; added %q\n", pages, first, second, diff.Added)
	}
	return nil
}
