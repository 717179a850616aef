package maintext

import (
	"bytes"
	"strings"
)

// Sizes are in bytes of UTF-8, which needs no notion of a word and suits all scripts fairly well:
// the scripts with fewer characters to a sentence have more bytes to a character.
const (
	// sentenceSize is the size from which text has its full weight. Labels and menu entries are shorter.
	sentenceSize = 85
	// maxWeight keeps one wall of text, such as a list of postcodes, from outweighing a page.
	maxWeight = 1000
	// titleSize is the size from which a link reads like the title of an entry in a listing.
	titleSize = 25
	// titleWeight is what a byte of such a title weighs, where a byte of prose weighs 1.
	titleWeight = 0.15
)

// totals adds up the pieces that are not boilerplate.
type totals struct{ size, linked, weight float64 }

// linkDensity is the share of the text that is inside links.
func (t totals) linkDensity() float64 { return t.linked / max(t.size, 1) }

// weights says how much prose any run of a page's pieces holds.
type weights struct {
	page
	sums    []totals // sums[i] adds up pieces[:i]
	allSums []totals // the same, with the boilerplate
}

// weigh rates each piece on its own: long text outside links weighs most.
func (w *weights) weigh() {
	var all totals
	w.allSums = append(w.allSums[:0], all)
	for i := range w.pieces {
		piece := &w.pieces[i]
		size := float64(piece.text.len())
		plain := max(size-float64(piece.linked+piece.control), 0)
		piece.weight = min(plain*plain/size*min(1, (size+15)/(sentenceSize+15)), maxWeight)
		if size > titleSize || piece.kind == Heading {
			piece.weight += titleWeight * min(float64(piece.linked), sentenceSize)
		}
		// The button that opens an answer in an accordion is its heading, and a row may be a checklist's.
		isContent := piece.kind == Heading || piece.kind == TableRow || bytes.HasSuffix(w.textOf(piece), []byte("?"))
		piece.boilerplate = 2*piece.control > piece.text.len() && !isContent || isAdvertLabel(w.textOf(piece))
		all = totals{all.size + size, all.linked + float64(piece.linked), all.weight + piece.weight}
		w.allSums = append(w.allSums, all)
	}
}

// addUp refreshes the running sums, from which any range is added up in one step.
func (w *weights) addUp() {
	var sum totals
	w.sums = append(w.sums[:0], sum)
	for i := range w.pieces {
		if piece := &w.pieces[i]; !piece.boilerplate {
			sum.size += float64(piece.text.len())
			sum.linked += float64(piece.linked)
			sum.weight += piece.weight
		}
		w.sums = append(w.sums, sum)
	}
}

func (w *weights) sum(pieces interval) totals { return w.sums[pieces.to].minus(w.sums[pieces.from]) }

// sumAll is sum with the boilerplate.
func (w *weights) sumAll(pieces interval) totals {
	return w.allSums[pieces.to].minus(w.allSums[pieces.from])
}

func (t totals) minus(other totals) totals {
	return totals{t.size - other.size, t.linked - other.linked, t.weight - other.weight}
}

func (w *weights) totals(b int32) totals { return w.sum(w.boxes[b].pieces) }

func (w *weights) weight(b int32) float64 { return w.totals(b).weight }

// weightUnder adds up the boxes that have a hint.
func (w *weights) weightUnder(hints hint) float64 {
	weight := 0.0
	for b := root; b < w.boxes[root].end; b++ {
		if w.boxes[b].hints&hints != 0 {
			weight += w.weight(b)
			b = w.boxes[b].end - 1
		}
	}
	return weight
}

// isAdvertLabel recognises the word that marks the place where a script will put an advertisement.
func isAdvertLabel(text []byte) bool {
	if len(text) > len("advertisement") {
		return false
	}
	for _, label := range [...]string{"advertisement", "advert", "anzeige", "werbung", "publicité", "publicidad", "pubblicità", "reklama"} {
		if len(text) == len(label) && strings.EqualFold(string(text), label) {
			return true
		}
	}
	return false
}
