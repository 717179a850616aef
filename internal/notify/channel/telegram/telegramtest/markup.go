package telegramtest

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
)

var errTooLong = errors.New("message is too long")

// read returns what a person sees of a message, or Telegram's reason to refuse it.
func read(raw, parseMode string) (text string, links []string, err error) {
	switch {
	case len(raw) > 32768:
		return "", nil, errTooLong
	case parseMode == "":
		text = raw
	case parseMode != "HTML":
		return "", nil, errors.New("unsupported parse_mode")
	default:
		if text, links, err = readHTML(raw); err != nil {
			return "", nil, fmt.Errorf("can't parse entities: %w", err)
		}
	}
	if strings.TrimSpace(text) == "" {
		return "", nil, errors.New("message text is empty")
	}
	if len(utf16.Encode([]rune(text))) > 4096 {
		return "", nil, errTooLong
	}
	return text, links, nil
}

// readHTML reads as XML, which like Telegram wants every tag closed and knows few entities.
func readHTML(raw string) (string, []string, error) {
	var (
		text  strings.Builder
		links []string
	)
	tags := strings.Fields("a b strong i em u ins s strike del code pre blockquote tg-spoiler")
	for decoder := xml.NewDecoder(strings.NewReader(raw)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String(), links, nil
		} else if err != nil {
			return "", nil, err
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains(tags, token.Name.Local) {
				return "", nil, fmt.Errorf("unsupported start tag %q", token.Name.Local)
			}
			for _, attribute := range token.Attr {
				if attribute.Name.Local == "href" {
					links = append(links, attribute.Value)
				}
			}
		case xml.EndElement:
		default:
			return "", nil, errors.New("unsupported markup")
		}
	}
}
