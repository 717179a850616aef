package service_test

import (
	"slices"
	"testing"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
)

func TestEachCallerHasTheRightsUpToItsHighest(t *testing.T) {
	for name, c := range map[string]struct {
		caller  service.Caller
		highest service.Right
	}{
		"the operator":            {service.Caller{}, service.Operate},
		"an admin":                {service.Caller{Role: service.Admin, Remote: true}, service.Administer},
		"an organisation's admin": {service.Caller{Role: service.Admin, Org: "town", Remote: true}, service.Edit},
		"a viewer":                {service.Caller{Role: service.Viewer, Remote: true}, service.View},
	} {
		for need := service.View; need <= service.Operate; need++ {
			if err := c.caller.May(need); problem.Is(err, problem.Forbidden) != (need > c.highest) {
				t.Errorf("%s, for the right %d: %v", name, need, err)
			}
		}
	}
}

func TestCursorsLeadThroughAListInOrder(t *testing.T) {
	var parts [][]string
	for cursor := ""; cursor != "" || parts == nil; {
		part, err := service.Paginate([]string{"d", "b", "a/?", "c"}, func(key string) string { return key }, cursor, 2)
		if err != nil {
			t.Fatal(err)
		}
		parts, cursor = append(parts, part.Items), part.Next
	}
	if !slices.EqualFunc(parts, [][]string{{"a/?", "b"}, {"c", "d"}}, slices.Equal) {
		t.Errorf("the parts are %q", parts)
	}
	if _, err := service.DecodeCursor("no cursor"); !problem.Is(err, problem.Invalid) {
		t.Errorf("a wrong cursor gives %v", err)
	}
}
