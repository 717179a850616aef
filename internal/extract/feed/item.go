package feed

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/when"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// The attributes of an entry, beside those that all formats share.
const (
	Updated         = "updated"
	EnclosureURL    = "enclosureurl"
	EnclosureType   = "enclosuretype"
	EnclosureLength = "enclosurelength"
	CommentsURL     = "commentsurl"
	ExternalURL     = "externalurl"
	Duration        = "duration"
	Season          = "season"
	Episode         = "episode"
	VideoID         = "videoid"
	ChannelID       = "channelid"
	Place           = "place"
)

// draft gathers the attributes of one entry, in any format.
type draft struct {
	*reading
	attributes event.Attributes
}

func (r *reading) newDraft() draft { return draft{r, event.Attributes{}} }

func (r *reading) entryName() *problem.Problem { return inEntry.With(r.entries) }

// add appends a value that is neither empty nor there already.
func (d draft) add(name, value string) {
	switch values := d.attributes[name]; {
	case slices.Contains(values, value):
	case len(values) >= MaxValues:
		d.warn(errManyValues.With(d.entryName(), MaxValues, name))
	default:
		d.size += len(value)
		d.attributes.Add(name, strings.Clone(value))
	}
}

// set gives an attribute its only value, unless it has one.
func (d draft) set(name, value string) {
	if d.attributes[name] == nil {
		d.add(name, value)
	}
}

func (d draft) setDate(name, text string) {
	if text == "" || d.attributes[name] != nil {
		return
	}
	if moment, ok := when.Parse(text); ok {
		d.set(name, moment.Format(time.RFC3339))
	} else {
		d.warn(errDate.With(d.entryName(), excerpt(text)))
	}
}

// setDuration reads seconds, "MM:SS" or "HH:MM:SS", and writes seconds.
func (d draft) setDuration(text string) {
	var seconds int64
	for _, part := range strings.SplitN(text, ":", 3) {
		n, ok := wholeNumber(part)
		if !ok {
			return
		}
		seconds = seconds*60 + n
	}
	if seconds > 0 {
		d.set(Duration, strconv.FormatInt(seconds, 10))
	}
}

// wholeNumber reads a size or a count of seconds in any of JSON's spellings, and rounds it down.
func wholeNumber(text string) (int64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return int64(n), err == nil && n >= 0 && n < 1e15
}

// addEnclosure notes an attached file. Publishers write a length of 0 for "unknown".
func (d draft) addEnclosure(address, mediaType, length string) {
	if address == "" || slices.Contains(d.attributes[EnclosureURL], address) {
		return
	}
	d.add(EnclosureURL, address)
	d.add(EnclosureType, strings.ToLower(oneLine(mediaType)))
	if bytes, ok := wholeNumber(length); ok && bytes > 0 {
		d.add(EnclosureLength, strconv.FormatInt(bytes, 10))
	}
	if strings.HasPrefix(mediaType, "image/") {
		d.set(event.ImageURL, address)
	}
}

// keep adds the entry to the feed, unless there is nothing to know it by.
func (d draft) keep(id, body string) {
	text := cmp.Or(body, d.attributes.First(event.Summary))
	if id == "" && text == "" && len(d.attributes) == 0 {
		d.warn(errEmptyEntry.With(d.entryName()))
		return
	}
	if d.size += len(id) + len(body); d.size > MaxText {
		d.cut(errMuchText)
		return
	}
	d.Items = append(d.Items, source.Item{
		Kind: event.KindEntry, Format: d.Format, ID: strings.Clone(id), Attributes: d.attributes, Text: text,
	})
}

// languageTag writes "en_US" as "en-US".
func languageTag(text string) string { return strings.ReplaceAll(oneLine(text), "_", "-") }
