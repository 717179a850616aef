package file

import (
	"errors"
	"testing"

	"github.com/freshet/freshet/internal/extract/maintext"
)

func TestNothingIsAddedPastALimit(t *testing.T) {
	for want, w := range map[error]*Writer{ErrText: {size: int(MaxText) - 4}, ErrLines: {Text: maintext.Text{Blocks: make([]maintext.Block, MaxLines-1)}}} {
		if w.Line("fits"); w.Err() != nil {
			t.Errorf("got %v within the limit", w.Err())
		}
		if w.Line("over"); !errors.Is(w.Err(), want) || w.Blocks[len(w.Blocks)-1].Text != "fits" {
			t.Errorf("got %v, want %v", w.Err(), want)
		}
	}
}

func TestALineKeepsItsPlaceWhenAFigureChanges(t *testing.T) {
	var w Writer
	for _, text := range []string{"Parking costs 40 a year", "Parking costs 55 a month", "Dogs cost 40 a year"} {
		w.Line(text)
	}
	if b := w.Blocks; b[0].Place != b[1].Place || b[0].Place == b[2].Place {
		t.Errorf("got %+v", b)
	}
}
