package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/freshet/freshet/bench/internal/generated"
	"github.com/freshet/freshet/internal/weburl"
)

const timings = 21

func timeLists(ctx context.Context, s *server, pages int) error {
	// Half as large again, so that the crawl is still going on.
	site, err := listen(ctx, 0, generated.Site(pages+pages/2))
	if err != nil {
		return err
	}
	began := time.Now()
	if _, err := s.call(ctx, "POST /api/v1/sources", fmt.Sprintf(`{"url":%q,"name":"big","max_concurrency":16,"render":"never"}`, site)); err != nil {
		return err
	}
	// Each page that is stored logs one event.
	if _, err := s.await(ctx, func(m metrics) bool { return int(m["freshet_event_sequence"]) >= pages }); err != nil {
		return err
	}
	fmt.Printf("%d pages in %.0f s\n%-44s %8s %8s\n", pages, time.Since(began).Seconds(), "", "median", "slowest")
	middle := site + generated.Path(pages/2)
	for _, c := range [][2]string{
		{"/sources", ""}, {"/runs", ""}, {"/sources/big/pages", ""},
		{"/sources/big/pages?cursor=", base64.RawURLEncoding.EncodeToString([]byte(middle))},
		{"/sources/big/pages?state=failing", ""}, {"/events?after=", fmt.Sprint(pages / 2)},
		{"/pages?url=", url.QueryEscape(middle)}, {"/pages/", weburl.ID(middle)}, {"/sources/big", ""},
	} {
		var took []time.Duration
		for range timings {
			start := time.Now()
			if _, err := s.call(ctx, "GET /api/v1"+c[0]+c[1], ""); err != nil {
				return err
			}
			took = append(took, time.Since(start))
		}
		slices.Sort(took)
		fmt.Printf("%-44s %5d ms %5d ms\n", c[0], took[timings/2].Milliseconds(), took[timings-1].Milliseconds())
	}
	m, err := s.metrics(ctx)
	if err == nil && m["freshet_runs_in_progress"] == 0 {
		err = errors.New("the crawl ended before the lists were timed")
	}
	return err
}
