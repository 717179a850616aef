package dashboard

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
)

type eventsScreen struct {
	Query, Source, Type, Problem string
	Baseline                     bool
	Filter                       sourceFilter
	Events                       []events.Match
	// Poll is the address that has the events since; "" in a part that is not the newest.
	Poll  string
	Pager pager
}

// Types lists the types of event without their prefix.
func (*eventsScreen) Types() []string {
	return []string{
		"page.created", "page.changed", "page.missing", "page.restored", "page.removed",
		"item.created", "item.changed", "item.removed", "site.changed", "source.failing", "source.recovered",
	}
}

func readEvents(v *visit, limit int) (*eventsScreen, error) {
	s := &eventsScreen{Query: v.value("q"), Source: v.value("source"), Type: v.value("type"), Baseline: v.value("baseline") != ""}
	sequence := func(name string) event.Sequence {
		n, _ := strconv.ParseUint(v.value(name), 10, 62)
		return event.Sequence(n)
	}
	request := events.RecentRequest{
		Query: s.Query, Source: s.Source, Baseline: s.Baseline, After: sequence("after"), Before: sequence("cursor"), Limit: limit,
	}
	if s.Type != "" {
		request.Types = []event.Type{event.Type("freshet." + s.Type)}
	}
	recent, err := v.user.Events.Recent(v.ctx, request)
	if s.Events, s.Pager = recent.Events, v.pager(""); recent.Older != 0 {
		s.Pager = v.pager(strconv.FormatInt(int64(recent.Older), 10))
	}
	if request.Before == 0 && err == nil {
		_, fields, _ := strings.Cut(v.with("after", strconv.FormatInt(int64(recent.Newest), 10)), "?")
		s.Poll = "/events/new?" + fields
	}
	return s, err
}

func showEvents(v *visit) error {
	s, err := readEvents(v, rowsAPage)
	if err != nil {
		s.Problem = v.problem(err)
	}
	if s.Filter, err = newSourceFilter(v); err != nil {
		return err
	}
	return v.show("events", "events", v.t("Events"), s)
}

// showNewEvents answers the list's head with a new head, and what has happened since.
func showNewEvents(v *visit) error {
	s, err := readEvents(v, rowsAPage)
	switch {
	case err != nil:
		return err
	case s.Pager.Next != "":
		// More has happened than fits, and the list must not have a hole.
		v.w.Header().Set("HX-Trigger", "overflow")
		v.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return v.part("new-events", s)
}
