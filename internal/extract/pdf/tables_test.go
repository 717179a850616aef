package pdf

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
	"github.com/freshet/freshet/internal/testkit/testdoc"
)

func wantColumns(t *testing.T, w *file.Writer, want ...string) {
	t.Helper()
	var got []string
	for _, r := range w.Rows {
		last := len(r.Cells) - 1
		got = append(got, strings.Join(r.Cells, ";")+" "+r.Columns[last].In(r.Header))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValuesAreFoundUnderTheirHeadings(t *testing.T) {
	for _, corner := range []string{"Waste", ""} {
		for _, width := range []int{60, 100, 140} {
			w := read(t, testdoc.Table(200, width, corner+";Monday;Tuesday;Friday", "Glass;X;;", "In the south of the town, at the harbour, in the old market and along the river",
				"Garden;;X;", "Food;X;X;X", "Paper;X;;by 7 am"))
			wantColumns(t, w, "Glass;X under Monday", "Garden;X under Tuesday", "Food;X;X;X under Friday", "Paper;X;by 7 am under Friday")
		}
	}
}

func TestATableGoesOnOverThePageWithOrWithoutItsHeader(t *testing.T) {
	const header = "Service;Residents;Visitors"
	w := read(t, testdoc.Table(600, 120, header, "Parking;40;"), testdoc.Table(200, 120, "Mooring;;90"), testdoc.Table(200, 120, header, "Stall;7;"))
	filetest.Want(t, w, nil, "page 1: Service Residents Visitors", "page 1: Parking 40", "page 2: Mooring 90", "page 3: Stall 7")
	wantColumns(t, w, "Parking;40 under Residents", "Mooring;90 under Visitors", "Stall;7 under Residents")
}

func TestATableEndsAtProseAGapOrAnotherHeader(t *testing.T) {
	const prose = "These fees are those of the year and include all of the taxes."
	header, signatures := testdoc.Table(200, 120, "Waste;4 May;11 May"), func(y int) []testdoc.Text { return testdoc.Table(y, 240, "Mayor;Clerk") }
	wantColumns(t, read(t, slices.Concat(header, signatures(400))))
	wantColumns(t, read(t, slices.Concat(header, testdoc.Column(60, 215, prose, prose, prose), signatures(260))))
	wantColumns(t, read(t, slices.Concat(header, testdoc.Table(215, 120, "Paper;X;"), testdoc.Table(260, 120, "Waste;1 June;8 June", "Glass;;X"))),
		"Paper;X under 4 May", "Glass;X under 8 June")
}
