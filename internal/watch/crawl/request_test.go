package crawl

import (
	"context"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

type faultyArchive struct{ Archive }

func (faultyArchive) Version(context.Context, source.ID, string, int) (source.Version, bool, error) {
	panic("index out of range")
}

func TestAFaultInReadingAPageCostsOnlyThatVisit(t *testing.T) {
	r := &run{Job: Job{Archive: faultyArchive{}, Clock: clock.System{}}}
	v := &visit{key: "https://town.example/a", offline: true}
	r.work(t.Context(), v)
	if warnings := strings.Join(r.warnings.lines(), "\n"); v.err != nil || v.outcome != failed || !strings.Contains(warnings, v.key) || !strings.Contains(warnings, "index out of range") {
		t.Fatalf("the visit ended with %v, outcome %d and the warnings %q", v.err, v.outcome, warnings)
	}
	s := r.open(v)
	if s.fail(); s.page.State != source.Failing || s.page.Failures != 0 || !r.isOwnFault(v) {
		t.Errorf("the page or its site was charged: %+v", s.page)
	}
}
