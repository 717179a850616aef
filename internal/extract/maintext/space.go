package maintext

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Collapse returns valid UTF-8 as a block has it: trimmed, with single spaces and without invisible characters.
func Collapse(text string) string {
	return string(bytes.TrimSuffix(appendCollapsed(nil, []byte(text), true), []byte(" ")))
}

// appendCollapsed turns each run of white space into one space, and drops invisible characters.
// The text must be valid UTF-8, and must not overlap dst.
func appendCollapsed(dst, text []byte, afterSpace bool) []byte {
	end := len(dst)
	dst = slices.Grow(dst, len(text))[:end+len(text)]
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			word := binary.LittleEndian.Uint64(text[i:])
			if plain := plainBytes(word, afterSpace); plain > 0 {
				binary.LittleEndian.PutUint64(dst[end:], word)
				i, end = i+plain, end+plain
				afterSpace = text[i-1] == ' '
				continue
			}
		}
		switch c := text[i]; {
		case c > ' ' && c < 0x7f:
			dst[end], afterSpace = c, false
			i, end = i+1, end+1
		case c == ' ' || c == '\n' || c == '\t':
			if !afterSpace {
				dst[end], afterSpace = ' ', true
				end++
			}
			for i++; i < len(text) && (text[i] == ' ' || text[i] == '\t'); {
				i++
			}
		default:
			r, size := utf8.DecodeRune(text[i:])
			switch isSpace := r <= '\u3000' && (r <= '\u00a0' || r >= '\u1680') && unicode.IsSpace(r); {
			case isSpace && !afterSpace:
				dst[end], afterSpace = ' ', true
				end++
			case !isSpace && !isInvisible(r):
				end += utf8.EncodeRune(dst[end:], r)
				afterSpace = false
			}
			i += size
		}
	}
	return dst[:end]
}

// plainBytes counts how many of eight bytes, from the first, can be copied as they are: printable
// ASCII with single spaces. Most text is, and this takes no branch for each byte.
func plainBytes(word uint64, afterSpace bool) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	low := word &^ highBits
	atLeast := func(c uint64) uint64 { return (low + (0x80-c)*ones) & highBits }
	spaces := atLeast(' ') &^ atLeast(' '+1)
	followsSpace := spaces << 8
	if afterSpace {
		followsSpace |= 0x80
	}
	odd := (word|^atLeast(' ')|atLeast(0x7f))&highBits | spaces&followsSpace
	return bits.TrailingZeros64(odd) / 8
}

// isInvisible covers control characters, the soft hyphen, the zero-width space and the byte order mark.
func isInvisible(r rune) bool {
	return r < ' ' || 0x7f <= r && r < 0xa0 || r == '\u00ad' || r == '\u200b' || r == '\ufeff'
}

// appendPreformatted keeps line feeds and tabs, and drops the other control characters.
func appendPreformatted(dst, text []byte) []byte {
	start := 0
	for i, c := range text {
		if c < ' ' && c != '\n' && c != '\t' {
			dst, start = append(dst, text[start:i]...), i+1
		}
	}
	return append(dst, text[start:]...)
}

func appendLower(dst, text []byte) []byte {
	for _, r := range string(text) {
		if r < utf8.RuneSelf && (r < 'A' || r > 'Z') {
			dst = append(dst, byte(r))
		} else {
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		}
	}
	return dst
}
