package jsondoc

import (
	"bytes"
	"strconv"

	"github.com/freshet/freshet/internal/extract/file"
)

// maxDecoded bounds the values of a document before a filter has narrowed it.
const maxDecoded = 4 * file.MaxLines

// tidy takes out the comments and last commas that people type, and quotes the NaN and Infinity that Python
// writes. It mends nothing else: a document that broke off must not pass for a shorter one. It also refuses
// one that is past a limit, before memory is spent on it.
func tidy(text []byte, maxLines int) ([]byte, error) {
	out := make([]byte, 0, len(text))
	depth, values, lines, comma := 0, 0, 1, -1
	for len(text) > 0 {
		token := text[:tokenLength(text)]
		switch text = text[len(token):]; token[0] {
		case ' ', '\t', '\r', '\n':
			out = append(out, token...)
			continue
		case '/':
			if len(token) > 1 { // errors keep their line numbers
				out = append(append(out, ' '), bytes.Repeat([]byte("\n"), bytes.Count(token, []byte("\n")))...)
				continue
			}
		case '[', '{':
			if depth, values = depth+1, values+1; depth > file.MaxDepth {
				return nil, file.ErrDepth
			}
		case ']', '}':
			if depth--; comma >= 0 {
				out[comma], lines = ' ', lines-1
			}
		case 'N', 'I', '-':
			if len(token) > 1 {
				token = strconv.AppendQuote(nil, string(token))
			}
		}
		if comma = -1; token[0] == ',' {
			comma, values, lines = len(out), values+1, lines+1
		}
		if out = append(out, token...); values > maxDecoded {
			return nil, errValues
		} else if comma < 0 && lines > maxLines+1 { // the last comma may have nothing after it
			return nil, file.ErrLines
		}
	}
	return out, nil
}

// tokenLength returns that of the string, comment or word for no number that a text starts with, or else 1.
func tokenLength(text []byte) int {
	upTo := func(end string) int {
		if at := bytes.Index(text[2:], []byte(end)); at >= 0 {
			return 2 + at + len(end)
		}
		return len(text)
	}
	switch text[0] {
	case '"':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case '"':
				return i + 1
			}
		}
		return len(text)
	case '/':
		if bytes.HasPrefix(text, []byte("//")) {
			return upTo("\n")
		} else if bytes.HasPrefix(text, []byte("/*")) {
			return upTo("*/")
		}
	case 'N', 'I', '-':
		for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
			if bytes.HasPrefix(text, []byte(word)) {
				return len(word)
			}
		}
	}
	return 1
}
