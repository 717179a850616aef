package visit

import (
	"context"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
)

type faultyArchive struct{ ingest.Archive }

func (faultyArchive) Version(context.Context, source.ID, string, int) (source.Version, bool, error) {
	panic("index out of range")
}

func TestAFaultInReadingAPageCostsOnlyThatVisit(t *testing.T) {
	v := &Visitor{job: &ingest.Job{Archive: faultyArchive{}, Clock: clock.System{}}, warnings: new(ingest.Warnings)}
	const key = "https://town.example/a"
	result, err := v.Visit(t.Context(), Task{Key: key, Offline: true})
	warnings := strings.Join(v.warnings.Lines(), "\n")
	if err != nil || result.Ending.Outcome != Failed || !result.Ending.Faulted || !strings.Contains(warnings, key) || !strings.Contains(warnings, "index out of range") {
		t.Errorf("the visit ended with %v, %+v and the warnings %q", err, result.Ending, warnings)
	}
}
