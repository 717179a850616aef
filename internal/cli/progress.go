package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
)

// crawlWithProgress crawls, showing a terminal a bar for each source while it is being read.
func crawlWithProgress(ctx context.Context, a *app.App, c *console, request runs.CrawlRequest) ([]source.Run, error) {
	if !c.ErrIsTerminal || c.plainTerminal() {
		return a.Runs.Crawl(ctx, request)
	}
	display := mpb.New(mpb.WithOutput(c.Err), mpb.WithAutoRefresh(), mpb.WithRefreshRate(100*time.Millisecond))
	defer display.Wait()
	bars := map[string]*mpb.Bar{}
	request.Progress = func(name string, p source.Progress) {
		if bars[name] == nil {
			bars[name] = newBar(display, name)
		}
		// Begun without a total, a bar does not end when the queue is empty for a moment.
		bars[name].SetTotal(int64(p.Done+p.Queued), false)
		bars[name].SetCurrent(int64(p.Done))
	}
	request.Finished = func(run source.Run) {
		if bar := bars[run.Source]; bar != nil {
			bar.Abort(true)
		}
	}
	return a.Runs.Crawl(ctx, request)
}

func newBar(display *mpb.Progress, name string) *mpb.Bar {
	const width = 32
	started := time.Now()
	figures := func(s decor.Statistics) string {
		rate := float64(s.Current) / max(time.Since(started).Seconds(), 1)
		return fmt.Sprintf("%d done, %d queued, %.1f/s", s.Current, max(s.Total-s.Current, 0), rate)
	}
	return display.New(0, mpb.BarStyle().Padding(" "), mpb.BarWidth(width),
		mpb.PrependDecorators(decor.Name(name, decor.WCSyncWidthR)), mpb.AppendDecorators(decor.Any(figures)))
}
