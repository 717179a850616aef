package structured

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html"

	"github.com/kaptinlin/jsonrepair"
)

// repair makes valid JSON of a broken block.
func (r *reader) repair(text []byte) ([]byte, error) {
	text = unwrap(text)
	if len(text) == 0 {
		return nil, errors.New("it holds no whole object")
	}
	if json.Valid(text) {
		return text, nil
	}
	if len(text) > MaxRepairBytes || !r.spend(len(text)) {
		return nil, fmt.Errorf("it passes the limit of %d bytes for repair", MaxRepairBytes)
	}
	repaired, err := jsonrepair.Repair(string(text))
	if err != nil || !json.Valid([]byte(repaired)) {
		return nil, errors.New("it could not be repaired")
	}
	return []byte(repaired), nil
}

// unwrap returns a copy of the JSON without the comment or CDATA marks around it, and with spaces
// for control characters. It ends at the last bracket, so a value that was cut off is never completed.
func unwrap(text []byte) []byte {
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
		return nil
	}
	text = bytes.Clone(text[start : end+1])
	for i, inString := 0, false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c < ' ' && (inString || c != '\n'): // a line feed may end a comment
			text[i] = ' '
		}
	}
	return text
}
