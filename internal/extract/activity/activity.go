// Package activity reads ActivityStreams documents as the servers of the Fediverse really write them:
// as plain JSON in which nearly any value may be a string, an object or a list of either.
package activity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/extract/when"
)

const (
	// maxDepth bounds how deep objects are read within objects. Deeper ones keep only their ids.
	maxDepth = 6
	// maxValues bounds the values that are read of one property, and maxObjects those of a document,
	// as each takes far more memory than its JSON.
	maxValues  = 200
	maxObjects = 20_000
)

// ErrNotActivity is the error for a document of another kind.
var ErrNotActivity = errors.New("the document is no ActivityStreams object")

// Object is an activity, an actor, a post, a collection or a link. One that was given by its address
// has only an ID. An absent one is the zero value.
type Object struct {
	ID, Type                 string
	Name, Summary, Content   string
	Language                 string
	Href, MediaType          string
	Published, Updated       time.Time
	Actor, Object, InReplyTo List
	AttributedTo, To, CC     List
	URL, Tag, Attachment     List
	Image, Options           List
	PreferredUsername        string
	Inbox, Outbox, PublicKey List
	Owner, PublicKeyPEM      string
	First, Next, Items       List
	// Unindexable is true only where an actor says so.
	Unindexable bool
}

// List is the values of one property.
type List []Object

// One returns the first value, or an empty object.
func (l List) One() *Object {
	if len(l) == 0 {
		return &Object{}
	}
	return &l[0]
}

// Has reports whether one of the values has this id.
func (l List) Has(id string) bool {
	return id != "" && slices.ContainsFunc(l, func(o Object) bool { return o.ID == id })
}

// Parse reads a document.
func Parse(body []byte) (*Object, error) {
	var fields map[string]any
	if json.Unmarshal(bytes.TrimPrefix(body, []byte("\xef\xbb\xbf")), &fields) != nil {
		return nil, ErrNotActivity
	}
	var r reading
	switch o := r.object(fields, 0); {
	case r.objects > maxObjects:
		return nil, fmt.Errorf("the document is over the limit of %d values", maxObjects)
	case o.Type == "":
		return nil, ErrNotActivity
	default:
		return &o, nil
	}
}

// reading is the state of one Parse.
type reading struct{ objects int }

func (r *reading) object(f map[string]any, depth int) Object {
	text := func(name string) string {
		value := f[name]
		if several, ok := value.([]any); ok && len(several) > 0 {
			value = several[0]
		}
		s, _ := value.(string)
		return s
	}
	o := Object{ID: cmp.Or(text("id"), text("@id"))}
	if depth == maxDepth {
		return o
	}
	list := func(names ...string) (values List) {
		for _, name := range names {
			values = r.appendValues(values, f[name], depth+1)
		}
		return values
	}
	o.Type, o.Name, o.Summary, o.Content = strings.TrimPrefix(text("type"), "as:"), text("name"), text("summary"), text("content")
	translations, _ := f["contentMap"].(map[string]any)
	for language := range translations {
		if o.Language == "" || language < o.Language {
			o.Language = language
		}
	}
	if o.Content == "" {
		o.Content, _ = translations[o.Language].(string)
	}
	if language, ok := f["language"].(map[string]any); ok && o.Language == "" {
		o.Language, _ = language["identifier"].(string)
	}
	o.Href, o.MediaType, o.PreferredUsername = text("href"), text("mediaType"), text("preferredUsername")
	o.Owner, o.PublicKeyPEM, o.Unindexable = text("owner"), text("publicKeyPem"), f["indexable"] == false
	o.Published, o.Updated = timeOf(text("published")), timeOf(text("updated"))
	o.Actor, o.Object, o.InReplyTo = list("actor"), list("object"), list("inReplyTo")
	o.AttributedTo, o.To, o.CC = list("attributedTo"), list("to"), list("cc")
	o.URL, o.Tag, o.Attachment, o.Image, o.Options = list("url"), list("tag"), list("attachment"), list("image"), list("oneOf", "anyOf")
	o.Inbox, o.Outbox, o.PublicKey = list("inbox"), list("outbox"), list("publicKey")
	o.First, o.Next, o.Items = list("first"), list("next"), list("orderedItems", "items")
	return o
}

func (r *reading) appendValues(list List, value any, depth int) List {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values[:min(len(values), maxValues)] {
		if value == nil {
			continue
		}
		if r.objects++; r.objects > maxObjects {
			break
		}
		switch v := value.(type) {
		case string:
			list = append(list, Object{ID: v})
		case map[string]any:
			list = append(list, r.object(v, depth))
		}
	}
	return list
}

func timeOf(text string) time.Time {
	if t, ok := when.Parse(text); ok {
		return t.UTC()
	}
	return time.Time{}
}

// IsReference reports whether an object was given by its address alone.
func (o *Object) IsReference() bool { return o.Type == "" }

// IsActor reports whether the object is an account that can be followed.
func (o *Object) IsActor() bool { return o.ID != "" && o.Inbox.One().ID != "" }

// Address returns where a link or an attachment leads.
func (o *Object) Address() string {
	if o.Href == "" && len(o.URL) > 0 {
		return o.URL.One().Address()
	}
	return cmp.Or(o.Href, o.ID)
}

// Account returns the address of the actor that a WebFinger answer names, or "".
func Account(answer []byte) string {
	var jrd struct {
		Links []struct{ Rel, Type, Href string }
	}
	_ = json.Unmarshal(answer, &jrd) // the links that could be read will do
	for _, link := range jrd.Links {
		if link.Rel == "self" && (strings.HasPrefix(link.Type, "application/activity+json") || strings.HasPrefix(link.Type, "application/ld+json")) {
			return link.Href
		}
	}
	return ""
}
