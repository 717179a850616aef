package dashboard

import "github.com/freshet/freshet/internal/service/pages"

// offeredSources bounds the sources in a filter's menu. The others are reached from their own pages.
const offeredSources = 500

// sourceFilter is a menu of sources.
type sourceFilter struct {
	Chosen string
	Names  []string
}

func newSourceFilter(v *visit) (sourceFilter, error) {
	filter := sourceFilter{Chosen: v.value("source")}
	standings, err := v.user.Sources.Summaries(v.ctx, "")
	for i, s := range standings {
		if i < offeredSources || s.Name == filter.Chosen {
			filter.Names = append(filter.Names, s.Name)
		}
	}
	return filter, err
}

func showSearch(v *visit) error {
	filter, err := newSourceFilter(v)
	if err != nil {
		return err
	}
	var (
		results pages.SearchResults
		problem string
	)
	request := pages.SearchRequest{Query: v.value("q"), Source: filter.Chosen, Cursor: v.value("cursor")}
	if request.Query != "" {
		if results, err = v.user.Pages.Search(v.ctx, request); err != nil {
			problem = v.problem(err)
		}
	}
	return v.show("search", "search", v.t("Search"), struct {
		pages.SearchResults
		Query, Problem string
		Filter         sourceFilter
		Pager          pager
	}{results, request.Query, problem, filter, v.pager(results.Next)})
}
