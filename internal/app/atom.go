package app

import (
	"cmp"
	"context"

	"github.com/freshet/freshet/internal/notify/atom"
)

// AtomContentType is that of what Atom returns.
const AtomContentType = atom.ContentType

const atomEntries = 50

// Atom returns the feed of the subscription that has this token. origin is where the request for it
// arrived, which names the feed unless there is a public address.
func (a *App) Atom(ctx context.Context, token, origin string) ([]byte, error) {
	s, matches, err := a.AtomMatches(ctx, token, atomEntries)
	if err != nil {
		return nil, err
	}
	return a.writeAtom(s, matches, cmp.Or(a.config.PublicURL, origin)+AtomPath+token)
}

func (a *App) writeAtom(s Subscription, matches []Match, self string) ([]byte, error) {
	feed := atom.Feed{Name: s.Name, Query: s.Query, Created: s.Created, Self: self, Hub: a.hubAddress()}
	for i := range matches {
		feed.Events = append(feed.Events, matches[i].Event)
	}
	return atom.Write(feed)
}
