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
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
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

// addSelector takes another watcher's filter if we can apply it.
func (e *Entry) addSelector(list *[]string, selector string) {
	if selector = strings.TrimSpace(selector); selector == "" {
		return
	}
	if _, err := extract.NewRules([]string{selector}, nil, nil); err != nil {
		e.notef("the filter %q was left out, as it is neither CSS nor XPath 1.0", selector)
		return
	}
	if !slices.Contains(*list, selector) {
		*list = append(*list, selector)
	}
}

// addIgnoredLines leaves out each line in which a pattern occurs.
func (e *Entry) addIgnoredLines(pattern string) {
	if _, err := regexp.Compile(pattern); err != nil {
		e.notef("the pattern %q was left out, as it is not in the syntax of RE2", pattern)
		return
	}
	e.Choices.IgnoreText = append(e.Choices.IgnoreText, ".*(?:"+pattern+").*")
}

// addHeaders takes several sets of headers, of which a later one wins.
func (e *Entry) addHeaders(sets ...fields) {
	lines := map[string]string{}
	for _, headers := range sets {
		for _, name := range headers.keys() {
			lines[strings.ToLower(name)] = name + ": " + scalar(headers[name])
		}
	}
	e.Choices.Headers = slices.Sorted(maps.Values(lines))
}

func (e *Entry) setRequest(method, body string) {
	switch method = strings.ToUpper(method); source.Method(method) {
	case source.Get:
		if body != "" {
			e.notef("its body was left out, as a GET has none")
		}
	case source.Post:
		if e.Choices.Method = new(source.Post); body != "" {
			e.Choices.Body = &body
		}
	default:
		e.Problem = fmt.Sprintf("it is read with the method %s, and Freshet has only GET and POST", method)
	}
}

func (e *Entry) setProxy(address string) {
	if _, err := source.ParseProxy(address); err != nil && address != source.ProxyOff {
		e.notef("its proxy was left out: %v", err)
		return
	}
	e.Choices.Proxy = &address
}

func (e *Entry) setJQ(program string) {
	if _, err := extract.RulesOf(&source.Settings{JQ: program}); err != nil {
		e.notef("its filter was left out: %v", err)
		return
	}
	e.Choices.JQ = new(strings.TrimSpace(program))
}

func (e *Entry) setSteps(steps source.Steps) {
	if _, err := source.ParseSteps(steps.String()); err != nil {
		e.notef("its browser steps were left out: %v", err)
	} else if len(steps) > 0 {
		e.Choices.Steps = new(steps.String())
	}
}

func (e *Entry) noteLeft(keys []string) {
	if len(keys) > 0 {
		e.notef("these were left out: %s", strings.Join(keys, ", "))
	}
}

func (e *Entry) addTags(titles ...string) {
	for _, title := range titles {
		if tag := source.TagOf(title); tag != "" {
			e.Choices.Tags = append(e.Choices.Tags, tag)
		}
	}
}

// dropMisfits leaves out the filters that cannot apply to the entry's type of document. Other watchers pass
// them over, as with a global selector and a PDF, where Freshet would refuse the source.
func (e *Entry) dropMisfits(mediaType string) {
	var fileType string
	if address, err := weburl.ParseTyped(e.Address); err == nil {
		fileType = filetype.ByExtension(address.Path())
	}
	for part, named := range map[string]string{"json": "json", "pdf": "pdf", "text/plain": "txt", "text/csv": "csv"} {
		if fileType == "" && strings.Contains(mediaType, part) && e.Choices.JQ == nil {
			fileType = named
		}
	}
	misfit := func(s source.Settings) bool {
		rules, _ := extract.RulesOf(&s)
		return fileType != "" && rules.Misfit(fileType) != nil
	}
	if jq := e.Choices.JQ; jq != nil && misfit(source.Settings{JQ: *jq}) {
		e.notef("the JSON filter %q was left out, as the document is of the type %s", *jq, fileType)
		e.Choices.JQ = nil
	} else if jq != nil {
		fileType = "json"
	}
	if selectors := slices.Concat(e.Choices.Select, e.Choices.Ignore); misfit(source.Settings{Select: selectors}) {
		e.notef("the selectors %s were left out, as a document of the type %s has no elements", strings.Join(selectors, ", "), fileType)
		e.Choices.Select, e.Choices.Ignore = nil, nil
	}
}
