package browser_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// profileDir is shorter than t.TempDir, as a real temporary folder is.
func profileDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "b") //nolint:usetesting // Chromium's socket needs a short path
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// family is the processes that run on a profile in dir, with their descendants. It remembers those that
// it has seen, as an orphan cannot be told by its parent.
type family struct {
	dir  string
	mu   sync.Mutex
	seen map[int]bool
}

// processes returns those that live, and whose command line holds part.
func (f *family) processes(part string) (found []int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	lines, parents := map[int]string{}, map[int]int{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		line, _ := os.ReadFile(folder + "/cmdline")
		stat, _ := os.ReadFile(folder + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(line) > 0 && len(fields) > 1 {
			lines[pid] = string(line)
			parents[pid], _ = strconv.Atoi(string(fields[1]))
		}
	}
	members := map[int]bool{}
	for pid, line := range lines {
		for p := pid; p > 1 && !members[pid]; p = parents[p] {
			members[pid] = f.seen[p] || strings.Contains(lines[p], f.dir+"/")
		}
		if members[pid] && strings.Contains(line, part) {
			found = append(found, pid)
		}
	}
	f.seen = members
	return found
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patient); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func (f *family) wantClean(t *testing.T) {
	t.Helper()
	eventually(t, "no process is left", func() bool { return len(f.processes("")) == 0 })
	if left, _ := os.ReadDir(f.dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// FRESHET_TEST_RENDERS=100 makes this a soak test.
func TestAPageThatLoopsCostsOnlyItself(t *testing.T) {
	t.Parallel()
	renders, err := strconv.Atoi(os.Getenv("FRESHET_TEST_RENDERS"))
	if err != nil {
		renders = 10
	}
	dir := profileDir(t)
	browsers := &family{dir: dir}
	pool := newPool(t, browser.Config{TempDir: dir, Tabs: 2, Renders: renders * 3 / 5})
	b := newBench(t, pool)
	if len(browsers.processes("")) > 0 {
		t.Error("the browser started before it was needed")
	}
	var (
		group    sync.WaitGroup
		timeouts atomic.Int32
	)
	for i := range renders {
		group.Go(func() {
			if i%5 > 0 {
				b.render(b.page("/", script(fmt.Sprintf(`app.textContent = "page " + %d`, i))), fmt.Sprintf(">page %d<", i))
				return
			}
			page := b.page("/", script(`for (;;);`))
			page.Timeout = time.Second
			if _, err := b.session.Render(t.Context(), page); errors.Is(err, browser.ErrTimeout) {
				timeouts.Add(1)
			}
		})
	}
	if group.Wait(); int(timeouts.Load()) != renders/5 {
		t.Errorf("%d pages timed out, want %d", timeouts.Load(), renders/5)
	}
	if len(browsers.processes("")) == 0 {
		t.Error("the browser's processes cannot be seen, so their end cannot be checked")
	}
	pool.Close()
	browsers.wantClean(t)
}

func TestCrashesAndIdleness(t *testing.T) {
	t.Parallel()
	dir := profileDir(t)
	browsers := &family{dir: dir}
	b := newBench(t, newPool(t, browser.Config{TempDir: dir, Idle: time.Second}))
	for _, c := range []struct {
		victim string
		want   error
	}{{"--type=renderer", browser.ErrCrashed}, {"--remote-debugging-pipe", browser.ErrUnavailable}} {
		b.site.Handle("/crash", func(_ http.ResponseWriter, r *http.Request) {
			for _, pid := range browsers.processes(c.victim) {
				line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
				if bytes.Contains(line, []byte("--type=")) == strings.HasPrefix(c.victim, "--type=") {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			}
			<-r.Context().Done()
		})
		if _, err := b.session.Render(t.Context(), b.page("/", script(`fetch("/crash")`))); !errors.Is(err, c.want) {
			t.Errorf("the loss of %s gave %v", c.victim, err)
		}
		b.render(b.page("/", script(`app.textContent = "alive"`)), ">alive<")
	}
	eventually(t, "the idle browser is gone", func() bool { left, _ := os.ReadDir(dir); return len(left) == 0 })
	browsers.wantClean(t)
}

func TestKilledOwnerLeavesNoBrowser(t *testing.T) {
	if dir := os.Getenv("FRESHET_TEST_OWNER"); dir != "" {
		b := newBench(t, newPool(t, browser.Config{TempDir: dir}))
		b.site.Handle("/looping", func(http.ResponseWriter, *http.Request) { fmt.Println("looping") })
		b.render(b.page("/", script(`const r = new XMLHttpRequest; r.open("GET", "/looping", false); r.send(); for (;;);`)))
		return
	}
	t.Parallel()
	testserver.Chromium(t)
	dir := profileDir(t)
	browsers := &family{dir: dir}
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), "FRESHET_TEST_OWNER="+dir)
	out, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "looping\n" || len(browsers.processes("--type=renderer")) == 0 {
		t.Errorf("the owner has no page open, and says %q", line)
	}
	_ = owner.Process.Kill()
	_ = owner.Wait()
	eventually(t, "no process is left", func() bool { return len(browsers.processes("")) == 0 })

	// Its profile goes when a browser is next wanted.
	pool := newPool(t, browser.Config{TempDir: dir, Location: "/bin/false"})
	b := newBench(t, pool)
	_, _ = b.session.Render(t.Context(), b.page("/", ""))
	browsers.wantClean(t)
}

func TestRemoteBrowser(t *testing.T) {
	t.Parallel()
	dir := profileDir(t)
	// It can reach loopback, and nothing else.
	remote := exec.Command(testserver.Chromium(t), "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0",
		"--user-data-dir="+dir+"/remote", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "about:blank")
	remote.Env = append(os.Environ(), "TMPDIR="+dir, "XDG_CONFIG_HOME="+dir)
	remote.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := remote.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Kill(-remote.Process.Pid, syscall.SIGKILL); _ = remote.Wait() })
	var port []byte
	eventually(t, "the browser listens", func() (listens bool) {
		file, _ := os.ReadFile(dir + "/remote/DevToolsActivePort")
		port, _, listens = bytes.Cut(file, []byte("\n"))
		return listens
	})
	address := "http://127.0.0.1:" + string(port)
	pool := newPool(t, browser.Config{Location: address})
	sendsNothingElse(newBench(t, pool))
	pool.Close()
	response, err := http.Get(address + "/json/version")
	if err != nil {
		t.Fatalf("a browser that is not ours was ended: %v", err)
	}
	response.Body.Close()
}
