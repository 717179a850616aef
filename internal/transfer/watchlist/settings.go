package watchlist

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
)

var (
	zeroDecimals = regexp.MustCompile(`[.,]00?$`)
	thousands    = regexp.MustCompile(`^[1-9]\d{0,2}([.,'’]\d{3})+$`)
	// eitherWay is a thousand in some countries, and a one in others.
	eitherWay = regexp.MustCompile(`^\d+\.000$`)
)

// wholeNumber reads a count as spreadsheets write it. As it has no fraction, 1,500 and 1.500 are the same.
func wholeNumber(cell string) (int, error) {
	digits := zeroDecimals.ReplaceAllString(strings.Join(strings.Fields(norm.NFKC.String(cell)), ""), "")
	unclear := eitherWay.MatchString(digits)
	if thousands.MatchString(digits) {
		digits = strings.NewReplacer(".", "", ",", "", "'", "", "’", "").Replace(digits)
	}
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil || unclear || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return 0, fmt.Errorf("%q is not plainly a whole number: write it with digits only", cell)
	}
	return int(n), nil
}

// settingNamed finds a setting by its columnName, so that a new setting is a column without more ado.
func settingNamed(name string) (source.Setting, bool) {
	switch name {
	case "organisation", "organization":
		name = "org"
	case "headers", "sitemaps", "tags":
		name = strings.TrimSuffix(name, "s")
	}
	for _, setting := range source.AllSettings() {
		if columnName(setting.Name) == name {
			return setting, true
		}
	}
	return source.Setting{}, false
}

func isSetting(name string) bool {
	_, found := settingNamed(name)
	return found || name == "title" || name == "paused"
}

// set takes a cell as a flag would take it. A list has a value on each line, or in each column of its name.
func (e *Entry) set(name, cell string) error {
	switch name {
	case "name", "title":
		if name == "name" || e.Title == "" {
			e.Title = cell
		}
		return nil
	case "paused":
		cell = strings.ToLower(cell)
		if e.Paused = slices.Contains([]string{"true", "yes", "y", "1", "x"}, cell); !e.Paused && !slices.Contains([]string{"false", "no", "n", "0"}, cell) {
			return fmt.Errorf("%q is neither yes nor no", cell)
		}
		return nil
	}
	setting, _ := settingNamed(name)
	values := []string{cell}
	switch {
	case setting.Shape == source.OneOf:
		values[0] = strings.ToLower(cell)
	case setting.Shape == source.Count:
		n, err := wholeNumber(cell)
		if err != nil {
			return err
		}
		values[0] = strconv.Itoa(n)
	case setting.Shape == source.Commas:
		values = setting.SplitCommas(cell)
	case setting.Shape == source.EachLine && (setting.Placeholder == "PATTERN" || setting.Placeholder == "URL"):
		values = strings.Fields(strings.NewReplacer(", ", " ", "; ", " ", ",/", " /", ";/", " /").Replace(cell))
	case setting.Shape == source.EachLine:
		values = strings.FieldsFunc(cell, func(r rune) bool { return r == '\n' })
	}
	for _, value := range values {
		if err := setting.Choose(&e.Choices, value); err != nil {
			return err
		}
	}
	return nil
}

// addSelector takes another watcher's filter if it is CSS that we can apply.
func (e *Entry) addSelector(list *[]string, selector string) {
	if selector = strings.TrimSpace(selector); selector == "" {
		return
	}
	if _, err := extract.NewRules([]string{selector}, nil, nil); err != nil {
		e.notef("the filter %q was left out, as only CSS selectors are understood", selector)
		return
	}
	*list = append(*list, selector)
}

// addIgnoredLines leaves out each line in which a pattern occurs.
func (e *Entry) addIgnoredLines(pattern string) {
	if _, err := regexp.Compile(pattern); err != nil {
		e.notef("the pattern %q was left out, as it is not in the syntax of RE2", pattern)
		return
	}
	e.Choices.IgnoreText = append(e.Choices.IgnoreText, ".*(?:"+pattern+").*")
}

func (e *Entry) addHeaders(headers map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		e.Choices.Headers = append(e.Choices.Headers, fmt.Sprintf("%s: %v", name, headers[name]))
	}
}

const onlyGet = "it is read with another method than GET, which Freshet does not do"

func (e *Entry) addTags(titles ...string) {
	for _, title := range titles {
		if tag := source.TagOf(title); tag != "" {
			e.Choices.Tags = append(e.Choices.Tags, tag)
		}
	}
}
