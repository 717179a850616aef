package watchlist

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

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
func settingNamed(name string) (field reflect.StructField, found bool) {
	switch name {
	case "organisation", "organization":
		name = "org"
	case "headers", "sitemaps":
		name = strings.TrimSuffix(name, "s")
	}
	for field := range reflect.TypeFor[source.Choices]().Fields() {
		if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); strings.ReplaceAll(tag, "_", "") == name {
			return field, true
		}
	}
	return field, false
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
	case "kind", "render", "cluster":
		cell = strings.ToLower(cell)
	}
	field, _ := settingNamed(name)
	var value any = cell
	switch {
	case field.Type == reflect.TypeFor[*int]():
		n, err := wholeNumber(cell)
		if value = n; err != nil {
			return err
		}
	case name == "files":
		value = strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	case name == "include" || name == "exclude" || field.Name == "Sitemaps":
		value = strings.Fields(strings.NewReplacer(", ", " ", "; ", " ", ",/", " /", ";/", " /").Replace(cell))
	case field.Type.Kind() == reflect.Slice:
		value = strings.FieldsFunc(cell, func(r rune) bool { return r == '\n' })
	}
	parsed := reflect.New(field.Type)
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, parsed.Interface())
	}
	if setting := reflect.ValueOf(&e.Choices).Elem().FieldByIndex(field.Index); field.Type.Kind() == reflect.Slice {
		setting.Set(reflect.AppendSlice(setting, parsed.Elem()))
	} else {
		setting.Set(parsed.Elem())
	}
	return err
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
