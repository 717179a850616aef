package pdf

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/file/filetest"
	"github.com/freshet/freshet/internal/testkit/testdoc"
)

// table sets rows, whose cells are parted by semicolons, in columns of a width.
func table(y, width int, rows ...string) (texts []testdoc.Text) {
	for i, row := range rows {
		for j, text := range strings.Split(row, ";") {
			if text != "" {
				texts = append(texts, testdoc.Text{X: 60 + j*width, Y: y + 15*i, Text: text})
			}
		}
	}
	return texts
}

func TestARowShowsItsEmptyCellsAtAnyWidth(t *testing.T) {
	for _, corner := range []string{"Waste", ""} {
		for width := 100; width <= 140; width += 20 {
			w := read(t, table(200, width, corner+";Monday;Tuesday;Friday", "Glass;X;;", "Garden cuttings;;X;", "Nappies;;;", "Paper;X;;by 7 am", "Food;X;X;X"))
			filetest.Want(t, w, nil, "page 1: "+strings.TrimSpace(corner+" Monday Tuesday Friday"),
				"page 1: Glass X", "page 1: Garden cuttings | | X", "page 1: Nappies", "page 1: Paper | X | | by 7 am", "page 1: Food X X X")
		}
	}
}

func TestATableGoesOnOverThePage(t *testing.T) {
	filetest.Want(t, read(t, table(700, 120, "Service;Residents;Visitors", "Parking;40;55"), table(200, 120, "Mooring;;90")),
		nil, "page 1: Service Residents Visitors", "page 1: Parking 40 55", "page 2: Mooring | | 90")
}

func TestATableEndsAtProseOrAGap(t *testing.T) {
	const prose = "These fees are those of the year and include all of the taxes."
	head, signatures := table(200, 120, "Service;Residents;Visitors"), func(y int) []testdoc.Text { return table(y, 240, "Mayor;Clerk") }
	filetest.Want(t, read(t, slices.Concat(head, signatures(400))), nil, "page 1: Service Residents Visitors", "page 1: Mayor Clerk")
	filetest.Want(t, read(t, slices.Concat(head, testdoc.Column(60, 215, prose), signatures(230))),
		nil, "page 1: Service Residents Visitors", "page 1: "+prose, "page 1: Mayor Clerk")
}
