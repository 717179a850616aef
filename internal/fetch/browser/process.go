package browser

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
)

const (
	// nowhere is the proxy. No name under .invalid resolves (RFC 6761 §6.4).
	nowhere = "http://freshet.invalid:1"
	// noBypass takes back the exception that Chromium makes for loopback addresses.
	noBypass = "<-loopback>"

	startTimeout = 45 * time.Second
	// exitTimeout is how long a browser has to end in order, before it is killed.
	exitTimeout = 5 * time.Second
)

// process is a browser that was started, or a connection to a remote one.
type process struct {
	// ctx ends when the browser is lost.
	ctx  context.Context
	stop func()
	// closing counts the tabs that are being closed.
	closing sync.WaitGroup

	// The pool's mutex guards these.
	tabs, renders int
}

func start(config Config) (*process, error) {
	location := config.Location
	allocator, release, err := allocate(config)
	if err != nil {
		return nil, err
	}
	silent := func(string, ...any) {}
	ctx, cancel := chromedp.NewContext(allocator, chromedp.WithLogf(silent), chromedp.WithErrorf(silent), chromedp.WithRuntimeDisabled())
	started := make(chan error, 1)
	go func() { started <- chromedp.Do(ctx) }()
	select {
	case err = <-started:
	case <-time.After(startTimeout):
		release()
		return nil, errSlowStart.With(startTimeout)
	}
	if err != nil {
		release()
		if _, unreadable := errors.AsType[*json.SyntaxError](err); unreadable {
			return nil, errNoDevTools
		}
		if strings.Contains(err.Error(), "No usable sandbox") {
			return nil, errNoSandbox
		}
		return nil, errors.New(lastLine(err.Error()))
	}
	return &process{ctx: ctx, stop: func() {
		if isRemote(location) {
			cancel()
		} else if ctx.Err() == nil {
			// An orderly end waits for the browser's own children.
			patience, done := context.WithTimeout(ctx, exitTimeout)
			defer done()
			_ = chromedp.Cancel(patience)
		}
		release()
	}}, nil
}

func allocate(config Config) (allocator context.Context, release func(), err error) {
	location := config.Location
	if isRemote(location) {
		allocator, release = remote.NewAllocator(context.Background(), location)
		return allocator, release, nil
	}
	profile, err := newProfile(config.TempDir)
	if err != nil {
		return nil, nil, err
	}
	// It is driven over a pipe, and ends when that closes, however this process does. chromedp turns the
	// sandbox off only for root, for whom it cannot work.
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(location), chromedp.UserDataDir(profile.data()), chromedp.NoInheritEnv, chromedp.Env(profile.environment()...),
		chromedp.Headless, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck,
		chromedp.ProxyServer(nowhere),
		chromedp.Flag("proxy-bypass-list", noBypass),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("blink-settings", "imagesEnabled=false"),
		chromedp.Flag("js-flags", "--max-old-space-size=512"),
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("disable-features", "Translate,MediaRouter,OptimizationHints,BackForwardCache,RenderDocument,"+
			"ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,WebRtcHideLocalIpsWithMdns,HttpsUpgrades,"+
			// These would draw an address bar for each tab, in a process that costs more than a page.
			"WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
	}
	for name := range strings.FieldsSeq(`block-new-web-contents disable-background-networking disable-component-update
		disable-default-apps disable-extensions disable-sync disable-breakpad disable-crash-reporter disable-gpu
		disable-dev-shm-usage disable-quic disable-background-timer-throttling disable-backgrounding-occluded-windows
		disable-renderer-backgrounding use-mock-keychain`) {
		options = append(options, chromedp.Flag(name, true))
	}
	if config.NoSandbox {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, kill := chromedp.NewExecAllocator(context.Background(), options...)
	return allocator, func() { kill(); profile.remove() }, nil
}

// lastLine is where a program that fails to start says why.
func lastLine(output string) string {
	const limit = 300
	output = strings.TrimSpace(output)
	line := output[strings.LastIndexByte(output, '\n')+1:]
	return strings.TrimSuffix(strings.ToValidUTF8(line[:min(len(line), limit)], ""), ":")
}
