package sqldb_test

import (
	"testing"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/store/sqldb"
)

var errSample = problem.Phrase("column_sample", problem.Text{EN: "it said {1}", IT: "ha detto {1}", RU: "он сказал {1}"})

func TestAColumnHoldsAProblemOrTheWordsOfAnEarlierRelease(t *testing.T) {
	for stored, want := range map[string]string{
		sqldb.ProblemText(errSample.With("no")): "ha detto no",
		"the server answered 404":               "the server answered 404",
		`{"class": cut short`:                   `{"class": cut short`,
	} {
		var p *problem.Problem
		if err := sqldb.Problem(&p).Scan(stored); err != nil || (problem.Wording{Language: "it"}).Text(p) != want {
			t.Errorf("%s is read as %v (%v)", stored, p, err)
		}
	}
	p := errSample
	if err := sqldb.Problem(&p).Scan(sqldb.ProblemText(nil)); err != nil || p != nil {
		t.Errorf("none is read as %v (%v)", p, err)
	}
}
