package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// patience is for a machine that is busy with other tests. Nothing waits that long when all is well.
const patience = 30 * time.Second

// browser is Chromium on a world's dashboard. It fails the test if its console gets an error.
type browser struct {
	*world
	ctx context.Context
	// expected is a text of the errors that a test provokes.
	expected atomic.Pointer[string]
}

func (w *world) browser() *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testserver.Chromium(w.t)), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("accept-lang", "en"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, kill := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	var watching sync.WaitGroup
	w.t.Cleanup(func() {
		closeTab()
		kill()
		watching.Wait()
	})
	w.check(chromedp.Do(ctx))
	b, console := &browser{world: w, ctx: ctx}, chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range console {
			if text := b.expected.Load(); text != nil && err == nil && strings.Contains(message.Text, *text) {
				continue
			}
			if err == nil && (message.IsException() || message.Type == chromedp.ConsoleError) {
				w.t.Errorf("the console says: %s %s", message.Text, message.URL)
			}
		}
	})
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.check(chromedp.Do(ctx, steps...))
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.server.URL + path))
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	b.check(err)
	return value
}

// until waits for a condition to hold in the page, across any navigation.
func (b *browser) until(condition string) {
	b.t.Helper()
	script := fmt.Sprintf(`new Promise(done => {
		const look = () => document.readyState == "complete" && !document.querySelector("[aria-busy], .htmx-settling") && (%s) ? done(true) : setTimeout(look, 20)
		look(); setTimeout(() => done(false), 2000)
	})`, condition)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script, chromedp.EvalAwaitPromise)); holds {
			return
		}
	}
	b.t.Fatalf("never true: %s\n%s", condition, evaluate[string](b, `location.href + "\n" + document.body.innerText`))
}

// sees waits for an element with a text in it.
func (b *browser) sees(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => (e.matches("input, textarea, select") ? e.value : e.innerText).replaceAll("\u00a0", " ").includes(%q))`, selector, text))
}

// press uses a link or a button by the keyboard.
func (b *browser) press(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(e => (e?.focus(), e && e == document.activeElement))(
		[...document.querySelectorAll("main :is(a, button, summary), nav a")].find(e => e.checkVisibility() && e.innerText.trim().split("\n")[0] == %q))`, text))
	b.do(chromedp.KeyEvent("\r"))
}

func (b *browser) focus(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(e => (e?.focus(), e?.select?.(), e))(document.querySelector(%q))`, selector))
}

// write puts text into a field, in place of what it holds. A final \r presses Enter.
func (b *browser) write(selector, text string) {
	b.t.Helper()
	b.focus(selector)
	text, enter := strings.CutSuffix(text, "\r")
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	if b.check(err); enter {
		b.do(chromedp.KeyEvent("\r"))
	}
}

// pick chooses the next entry of a menu that starts with a letter, once for each letter.
func (b *browser) pick(selector, letter string) {
	b.t.Helper()
	b.focus(selector)
	b.do(chromedp.KeyEvent(letter))
}

func (b *browser) signIn() {
	b.t.Helper()
	b.open("/")
	b.write("[name=token]", b.token("admin", "", "")+"\r")
	b.sees("nav", "Overview")
}

// look sets the window's width and the colour scheme.
func (b *browser) look(width int64, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 900))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.check(err)
}

// axeScript returns axe-core, which .ci/run installs.
func axeScript(t *testing.T) string {
	script, err := os.ReadFile(os.Getenv("FRESHET_AXE"))
	if err != nil {
		corpus.Missing(t, "axe-core is not installed: npm install axe-core, and name its axe.min.js in FRESHET_AXE")
	}
	return string(script)
}
