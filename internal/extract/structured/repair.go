package structured

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"

	"github.com/kaptinlin/jsonrepair"
)

// repair makes valid JSON of a broken block.
func (p *parser) repair(text []byte) ([]byte, error) {
	text, rest := unwrap(text)
	if len(text) == 0 {
		return nil, errNoObject
	}
	text, depth := tidy(text)
	if depth > MaxJSONDepth {
		return nil, errTooDeep
	}
	if json.Valid(text) {
		return text, nil
	}
	// Completed, it would be an item that has lost some of its properties.
	if bytes.ContainsAny(rest, `",:`) {
		return nil, errBrokeOff
	}
	if p.repaired+len(text) > MaxRepairBytes {
		return nil, errMuchRepair
	}
	p.repaired += len(text)
	repaired, err := jsonrepair.Repair(string(text))
	if err != nil || !json.Valid([]byte(repaired)) {
		return nil, errUnrepaired
	}
	return []byte(repaired), nil
}

// unwrap returns the JSON without the comment or CDATA marks around it, and what follows its last bracket.
func unwrap(text []byte) (inner, after []byte) {
	if comment, rest, closed := bytes.Cut(text, []byte("-->")); closed && bytes.HasPrefix(comment, []byte("<!--")) && !bytes.Contains(comment, []byte("{")) {
		text = rest
	}
	if before, rest, found := bytes.Cut(text, []byte("<![CDATA[")); found && !bytes.Contains(before, []byte("{")) {
		text = rest
		if end := bytes.LastIndex(text, []byte("]]>")); end >= 0 {
			text = text[:end]
		}
	}
	if !bytes.Contains(text, []byte(`"`)) {
		text = []byte(html.UnescapeString(string(text)))
	}
	start, end := bytes.IndexAny(text, "{["), bytes.LastIndexAny(text, "}]")
	if start < 0 || end < start {
		return nil, nil
	}
	return text[start : end+1], text[end+1:]
}

// tidy mends the commonest faults in one pass: control characters, a comma before a closing bracket,
// and a number such as 19,99, of which jsonrepair would keep the 19. It also tells how deep the JSON nests.
func tidy(text []byte) (tidied []byte, deepest int) {
	tidied = make([]byte, 0, len(text))
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			tidied = append(tidied, c)
			i++
		case c == '"':
			inString = !inString
		case c < ' ' && (inString || c != '\n'): // a line feed may end a comment
			tidied = append(tidied, ' ')
			continue
		case inString:
		case c == '{', c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}', c == ']':
			depth = max(depth-1, 0)
			if last := len(bytes.TrimRight(tidied, " \n")) - 1; last >= 0 && tidied[last] == ',' {
				tidied[last] = ' '
			}
		case c == ':':
			if number, length := numberWithComma(text[i+1:]); length > 0 {
				tidied = fmt.Appendf(tidied, `:"%s"`, number)
				i += length
				continue
			}
		}
		tidied = append(tidied, text[i])
	}
	return tidied, deepest
}

// numberWithComma returns the number that a value starts with, and where it ends, if it has a comma in it.
func numberWithComma(value []byte) (number []byte, end int) {
	number = bytes.TrimLeft(value, " ")
	start := len(value) - len(number)
	number = bytes.TrimRight(number[:len(number)-len(bytes.TrimLeft(number, "0123456789.,"))], ",")
	if len(number) == 0 || !isDigit(number[0]) || !bytes.Contains(number, []byte(",")) {
		return nil, 0
	}
	return number, start + len(number)
}
