package message

import "strings"

// maxWordedRunes is a line that most channels take whole.
const maxWordedRunes = 3000

// WithText puts the user's own wording in place of all that a message says. The title and the link
// remain for the channels that have a field for them, such as a mail's subject.
func (m Message) WithText(text string) Message {
	m.Worded, m.Lines, m.Entries, m.Omitted = true, nil, nil, 0
	for line := range strings.Lines(strings.TrimSpace(text)) {
		m.Lines = append(m.Lines, OneLine(line, maxWordedRunes))
	}
	return m
}

// WithEntries puts the user's own wording of each event in place of a summary's titles.
func (m Message) WithEntries(texts []string) Message {
	m.Entries = make([]Entry, len(texts))
	for i, text := range texts {
		m.Entries[i].Title = OneLine(text, maxLineRunes)
	}
	return m
}
