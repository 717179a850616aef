package extract

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// maxOpening is how much of an inline script tells what kind it is.
const maxOpening = 48

// shape identifies the scripts that a page runs and the empty, named containers that they may fill.
// It is 0 for a page that runs none.
func (r *reader) shape() uint64 {
	var parts []uint64
	runs := false
	for n := range r.doc.Len() {
		switch r.doc.Tag(n) {
		case atom.Script:
			if name := r.scriptName(n); len(name) > 0 {
				runs, parts = true, append(parts, hashWithoutDigits(name))
			}
		case atom.Div, atom.Main, atom.Section, atom.Article, atom.Ul, atom.Ol, atom.Table, atom.Tbody:
			if !r.isEmpty(n) {
				continue
			}
			if id, found := r.doc.RawAttr(n, "id"); found {
				parts = append(parts, hashWithoutDigits(id))
			}
		}
	}
	if !runs {
		return 0
	}
	slices.Sort(parts)
	var shape uint64
	for _, part := range slices.Compact(parts) {
		shape += part
	}
	return max(shape, 1)
}

func (r *reader) isEmpty(n htmldoc.Node) bool {
	end := r.doc.End(n)
	return end == n+1 || end == n+2 && r.doc.IsText(n+1) && len(bytes.TrimSpace(r.doc.RawText(n+1))) == 0
}

// scriptName is what a script has in common with its like on other pages: the name of its file, or its
// code up to the first literal. It is empty for data.
func (r *reader) scriptName(n htmldoc.Node) []byte {
	kind, _ := r.doc.RawAttr(n, "type")
	if kind = bytes.ToLower(kind); len(kind) > 0 && !bytes.HasSuffix(kind, []byte("script")) && string(kind) != "module" {
		return nil
	}
	if src, found := r.doc.RawAttr(n, "src"); found {
		src, _, _ = bytes.Cut(src, []byte("?"))
		return src[bytes.LastIndexByte(src[:max(len(src)-1, 0)], '/')+1:]
	}
	code := bytes.TrimSpace(r.doc.RawText(n))
	code = code[:min(len(code), maxOpening)]
	if literal := bytes.IndexAny(code, "\"'`"); literal >= 0 {
		return code[:literal+1]
	}
	return code
}

func hashWithoutDigits(name []byte) uint64 {
	var buffer [128]byte
	letters := buffer[:0]
	for _, c := range name[:min(len(name), len(buffer))] {
		if c < '0' || c > '9' {
			letters = append(letters, c)
		}
	}
	return xxh3.Hash(letters)
}
