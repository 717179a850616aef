package pdf

import (
	"context"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// maxMemory bounds PDFium's memory for one file, and maxReaders the files that a process reads at once.
	maxMemory  = 256 << 20
	maxReaders = 2
	wasmPage   = 64 << 10

	// A file has startTime, and pageTime more for each page that it has yielded: one that is stuck stops soon, and a long one does not.
	startTime = 20 * time.Second
	pageTime  = 200 * time.Millisecond
)

var cacheFolder atomic.Pointer[string]

// CacheIn names a folder in which PDFium's machine code is kept, which spares later processes the seconds
// that compiling it takes. It counts only before the first Read, and nothing is written until then.
func CacheIn(folder string) { cacheFolder.Store(&folder) }

// engine is PDFium, compiled from WebAssembly on first use. Each file gets a fresh instance, which has no
// file system, network or environment.
var engine = sync.OnceValues(func() (pdfium.Pool, error) {
	defer debug.FreeOSMemory() // the compiler's garbage would otherwise add to the first file's memory
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory / wasmPage).WithCloseOnContextDone(true).WithDebugInfoEnabled(false)
	start := func(config wazero.RuntimeConfig) (pdfium.Pool, error) {
		return webassembly.Init(webassembly.Config{
			MaxTotal: maxReaders, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		})
	}
	// A cache that cannot be written or read costs only time.
	if folder := cacheFolder.Load(); folder != nil {
		if cache, err := wazero.NewCompilationCacheWithDir(*folder); err == nil {
			if pool, err := start(config.WithCompilationCache(cache)); err == nil {
				return pool, nil
			}
		}
	}
	return start(config)
})

// sandboxed lends an instance to read, and ends it if that runs out of time. Waiting for one takes none of that time.
func sandboxed(ctx context.Context, read func(instance pdfium.Pdfium, pageDone func()) error) error {
	pool, err := engine()
	if err != nil {
		return errNoEngine.With(err)
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return errNoEngine.With(err)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	deadline, timer := time.Now().Add(startTime), time.AfterFunc(startTime, func() { stop(errTime) })
	defer timer.Stop()
	// Kill frees all at once. Close would call into an instance that may be broken.
	kill := sync.OnceValue(instance.Kill)
	defer kill() //nolint:errcheck // it fails only for an instance that has ended
	defer context.AfterFunc(ctx, func() { _ = kill() })()
	err = read(instance, func() {
		deadline = deadline.Add(pageTime)
		timer.Reset(time.Until(deadline))
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
