package watchlist

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// watch is one of changedetection.io's.
type watch struct {
	URL, Title, Method string
	Paused             bool
	Headers            any            // an empty one may be a list
	Backend            string         `json:"fetch_backend"`
	OldFilter          string         `json:"css_filter"`
	Filters            []string       `json:"include_filters"`
	Subtracted         []string       `json:"subtractive_selectors"`
	IgnoredText        []string       `json:"ignore_text"`
	Interval           map[string]any `json:"time_between_check"`
	DefaultInterval    bool           `json:"time_between_check_use_default"`
}

// slashed is how changedetection.io tells a regular expression from plain text.
var slashed = regexp.MustCompile(`^/(.+)/[a-z]*$`)

// readChangedetectionZip reads a backup: url-watches.json in older ones, a watch.json for each watch in newer.
func readChangedetectionZip(data []byte) (list List, err error) {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return list, fmt.Errorf("it is not a whole ZIP file (%w): download it again", err)
	}
	room := int64(maxBytes)
	for _, name := range []string{"watch.json", "url-watches.json"} {
		for _, file := range files.File {
			if path.Base(file.Name) != name {
				continue
			}
			content, err := file.Open()
			if err == nil {
				data, err = io.ReadAll(io.LimitReader(content, room))
			}
			var part List
			if room -= int64(len(data)); err == nil && room <= 0 {
				err = fmt.Errorf("the watches are over the limit of %s", maxBytes)
			} else if err == nil {
				part, err = readChangedetection(decode(data))
			}
			if err != nil {
				return list, fmt.Errorf("%s: %w", file.Name, err)
			}
			list.Entries = append(list.Entries, part.Entries...)
		}
		if len(list.Entries) > 0 {
			return list, nil
		}
	}
	return list, errors.New("it is not a backup of changedetection.io: from a spreadsheet, save it as CSV")
}

// readChangedetection reads url-watches.json, the API's list of watches, or one watch.
func readChangedetection(text string) (list List, err error) {
	var (
		watches []json.RawMessage
		byID    map[string]json.RawMessage
	)
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		err = json.Unmarshal([]byte(text), &watches)
	} else if err = json.Unmarshal([]byte(text), &byID); byID["url"] != nil {
		watches, byID = []json.RawMessage{[]byte(text)}, nil
	} else if watching := byID["watching"]; watching != nil {
		byID = nil
		err = json.Unmarshal(watching, &byID)
	}
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
		return list, fmt.Errorf("line %d is not valid JSON (%w): mend it, or export it again", line, err)
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		watches = append(watches, byID[id])
	}
	for _, encoded := range watches {
		if e := watchEntry(encoded); e.Address != "" {
			list.Entries = append(list.Entries, e)
		}
	}
	return list, err
}

func watchEntry(encoded json.RawMessage) Entry {
	var w watch
	if json.Unmarshal(encoded, &w.URL) == nil {
		return Entry{Address: w.URL}
	}
	err := json.Unmarshal(encoded, &w) // reads on after a field of the wrong type
	e := Entry{Address: strings.TrimPrefix(strings.TrimSpace(w.URL), "source:"), Title: w.Title, Kind: source.SinglePage, Paused: w.Paused}
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.As(err, &mistyped):
		e.Problem = fmt.Sprintf("its %s is a %s, which changedetection.io does not write", mistyped.Field, mistyped.Value)
	case !strings.EqualFold(cmp.Or(w.Method, "GET"), "GET"):
		e.Problem = onlyGet
	case strings.Contains(w.URL, "{{") || strings.Contains(w.URL, "{%"):
		e.Problem = "its address is a template, which Freshet does not fill in"
	}
	e.addHeaders(scalars(w.Headers))
	for _, filter := range append(w.Filters, w.OldFilter) {
		e.addSelector(&e.Choices.Select, filter)
	}
	for _, filter := range w.Subtracted {
		e.addSelector(&e.Choices.Ignore, filter)
	}
	for _, ignored := range w.IgnoredText {
		if parts := slashed.FindStringSubmatch(ignored); parts != nil {
			e.addIgnoredLines("(?i)" + parts[1])
		} else if ignored = strings.TrimSpace(ignored); ignored != "" {
			e.addIgnoredLines("(?i)" + regexp.QuoteMeta(ignored))
		}
	}
	if w.Backend == "html_webdriver" || strings.HasPrefix(w.Backend, "extra_browser") {
		e.Choices.Render = new(source.RenderAlways)
	}
	// The interval becomes the longest wait, below which Freshet learns.
	var seconds float64
	for unit, length := range map[string]float64{"weeks": 7 * 86400, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1} {
		n, err := strconv.ParseFloat(cmp.Or(scalar(w.Interval[unit]), "0"), 64)
		if seconds += n * length; err != nil {
			e.notef("the %s of its interval were left out, as they are no number", unit)
		}
	}
	if seconds >= 1 && seconds < 1e8 && !w.DefaultInterval {
		e.Choices.RevisitMax = new(source.Duration(time.Duration(seconds) * time.Second))
	}
	e.noteLostRules(encoded)
	return e
}

// noteLostRules names what decides when a watch reports, and has no counterpart among a source's settings.
func (e *Entry) noteLostRules(encoded json.RawMessage) {
	var (
		fields map[string]any
		lost   []string
	)
	_ = json.Unmarshal(encoded, &fields) // it has been read once
	for _, name := range []string{"browser_steps", "conditions", "extract_text", "notification_urls", "text_should_not_be_present", "trigger_text"} {
		if list, _ := fields[name].([]any); len(list) > 0 {
			lost = append(lost, name)
		}
	}
	if lost != nil {
		e.notef("these were left out: %s (a subscription says what is sent, and where)", strings.Join(lost, ", "))
	}
}
