package feed

import (
	"iter"
	"strings"
)

const (
	cdataStart = "<![CDATA["
	cdataEnd   = "]]>"
	spaces     = " \t\r\n"

	// maxName bounds the name of a tag or an entity, and a language tag.
	maxName = 128
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	characters
	cdata
	startTag
	endTag
	declaration // also a comment or a processing instruction
)

type token struct {
	kind tokenKind
	// name is a tag's name as written, with its prefix.
	name string
	// text is as written: of a tag, its attributes; of a CDATA section, its content.
	text  string
	start int
	// empty marks a tag that closes itself; unclosed, a CDATA section that lacks its end.
	empty, unclosed bool
}

// scanner cuts XML into tokens. It never fails, since what is not markup is text, and it takes
// linear time on any input.
type scanner struct {
	text string
	at   int
	// Where each terminator is next found, so that many openers without one cost a single search.
	nextCDATAEnd, nextCommentEnd int
}

// next returns the next token. It is told the name of the open element, which ends a CDATA section
// that was left open.
func (s *scanner) next(open string) token {
	start, rest := s.at, s.text[s.at:]
	var t token
	length := 0
	switch {
	case rest == "":
		return token{start: start}
	case strings.HasPrefix(rest, cdataStart):
		t, length = s.cdata(open)
	case strings.HasPrefix(rest, "<!--"):
		if end := s.find("-->", &s.nextCommentEnd); end < len(s.text) {
			t, length = token{kind: declaration}, end+len("-->")-start
		}
	case strings.HasPrefix(rest, "<!"), strings.HasPrefix(rest, "<?"):
		length = declarationLength(rest)
		t = token{kind: declaration, text: rest[:length]}
	case rest[0] == '<':
		t, length = scanTag(rest)
	}
	if length == 0 {
		length = 1 + indexOrEnd(rest[1:], "<")
		t = token{kind: characters, text: rest[:length]}
	}
	t.start = start
	s.at += length
	return t
}

func (s *scanner) find(terminator string, known *int) int {
	if *known <= s.at {
		*known = s.at + indexOrEnd(s.text[s.at:], terminator)
	}
	return *known
}

func (s *scanner) cdata(open string) (t token, length int) {
	end := s.find(cdataEnd, &s.nextCDATAEnd)
	content := s.text[s.at+len(cdataStart) : end]
	// If another section starts first, the terminator that was found may well be that one's.
	if another := indexOrEnd(content, cdataStart); open != "" && (another < len(content) || end == len(s.text)) {
		if own := strings.Index(content[:another], "</"+open+">"); own >= 0 {
			return token{kind: cdata, text: content[:own], unclosed: true}, len(cdataStart) + own
		}
	}
	return token{kind: cdata, text: content}, min(end+len(cdataEnd), len(s.text)) - s.at
}

// declarationLength measures "<!…>" or "<?…>". A DOCTYPE ends where the first declaration inside it
// starts, so that each of those is a token.
func declarationLength(s string) int {
	from := 1
	if strings.HasPrefix(s, "<!ENTITY") { // its quoted value may hold markup
		if open := strings.IndexAny(s[1:], `"'<>`) + 1; s[open] == '"' || s[open] == '\'' {
			from = open + 1 + indexOrEnd(s[open+1:], s[open:open+1])
		}
	}
	switch end := strings.IndexAny(s[from:], "<>"); {
	case end < 0:
		return len(s)
	case s[from+end] == '>':
		return from + end + 1
	default:
		return from + end
	}
}

// scanTag reads the tag that s starts with. The length is 0 if that "<" starts none.
func scanTag(s string) (t token, length int) {
	s = s[:1+indexOrEnd(s[1:], "<")]
	t.kind = startTag
	from := 1
	if strings.HasPrefix(s, "</") {
		t.kind, from = endTag, 2
	}
	to := from
	for to < min(len(s), maxName) && isNameByte(s[to], to == from) {
		to++
	}
	if to == from || to == len(s) || !strings.ContainsAny(s[to:to+1], spaces+"/>") {
		return t, 0
	}
	end := tagEnd(s, to)
	if end < 0 {
		return t, 0
	}
	t.name = s[from:to]
	t.text, t.empty = strings.CutSuffix(s[to:end], "/")
	return t, end + 1
}

// tagEnd finds the ">" outside quotes or, if a quote was left open, the first one.
func tagEnd(s string, from int) int {
	for i := from; i < len(s); i++ {
		switch s[i] {
		case '>':
			return i
		case '"', '\'':
			i += 1 + indexOrEnd(s[i+1:], s[i:i+1])
		}
	}
	return strings.IndexByte(s, '>')
}

func isNameByte(c byte, first bool) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80
	return isLetter || !first && ('0' <= c && c <= ':' || c == '-' || c == '.')
}

// attributes yields the names and the undecoded values in a tag's text, quoted or not.
func attributes(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for rest := text; ; {
			name, value, found := strings.Cut(rest, "=")
			if value = strings.TrimLeft(value, spaces); !found || value == "" {
				return
			}
			if quote := value[:1]; quote == `"` || quote == "'" {
				value, rest, _ = strings.Cut(value[1:], quote)
			} else if end := strings.IndexAny(value, spaces); end >= 0 {
				value, rest = value[:end], value[end:]
			} else {
				rest = ""
			}
			name = strings.TrimRight(name, spaces)
			if !yield(name[strings.LastIndexAny(name, spaces)+1:], value) {
				return
			}
		}
	}
}

// splitName returns a name's prefix as written, and the rest in lower case.
func splitName(name string) (prefix, local string) {
	if prefix, local, found := strings.Cut(name, ":"); found {
		return prefix, strings.ToLower(local)
	}
	return "", strings.ToLower(name)
}

func indexOrEnd(s, part string) int {
	if i := strings.Index(s, part); i >= 0 {
		return i
	}
	return len(s)
}
