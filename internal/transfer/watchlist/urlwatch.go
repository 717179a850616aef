package watchlist

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/freshet/freshet/internal/source"
)

// maxJobBytes bounds the work of the YAML parser, which is slow on deep nesting.
const maxJobBytes = 16 << 10

var documentMark = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)

// readURLWatch reads urlwatch's jobs. Each is a YAML document, and one that is wrong spoils no other.
func readURLWatch(text string) (list List) {
	var (
		job   strings.Builder
		start int
	)
	for i, line := range strings.Split(text+"\n---", "\n") {
		switch content := strings.TrimSpace(line); {
		case documentMark.MatchString(line):
			if start > 0 {
				list.Entries = append(list.Entries, jobEntry(job.String(), start))
			}
			job.Reset()
			start = 0
		case start > 0 || content != "" && content[0] != '#' && content[0] != '%':
			start = cmp.Or(start, i+1)
			job.WriteString(line + "\n")
		}
	}
	return list
}

func jobEntry(text string, line int) Entry {
	e := Entry{Line: line, Kind: source.SinglePage}
	var job map[string]any
	if len(text) > maxJobBytes {
		e.Problem = fmt.Sprintf("the job is over the limit of %s", source.Size(maxJobBytes))
		return e
	}
	if err := yaml.Unmarshal([]byte(text), &job); err != nil {
		e.Problem = "the job is not a valid YAML mapping"
		if mistake, ok := errors.AsType[yaml.Error](err); ok && mistake.GetToken() != nil {
			e.Problem += fmt.Sprintf(": line %d: %s", line+mistake.GetToken().Position.Line-1, mistake.GetMessage())
		}
		return e
	}
	var unknown []string
	for _, key := range slices.Sorted(maps.Keys(job)) {
		switch value := job[key]; key {
		case "name":
			e.Title = scalar(value)
		case "url":
			e.Address = scalar(value)
		case "navigate":
			e.Address, e.Choices.Render = scalar(value), new(source.RenderAlways)
		case "command":
			e.Problem = "it runs a command, which Freshet does not do"
		case "data", "method":
			if !strings.EqualFold(scalar(job["method"]), "GET") {
				e.Problem = onlyGet
			}
		case "enabled":
			e.Paused = slices.Contains([]string{"false", "no", "off"}, strings.ToLower(scalar(value)))
		case "headers":
			e.addHeaders(scalars(value))
		case "cookies":
			var pairs []string
			for name, cookie := range scalars(value) {
				pairs = append(pairs, fmt.Sprint(name, "=", cookie))
			}
			slices.Sort(pairs)
			e.addHeaders(map[string]any{"Cookie": strings.Join(pairs, "; ")})
		case "filter":
			e.addFilters(value)
		case "kind":
		default:
			unknown = append(unknown, key)
		}
	}
	if unknown != nil {
		e.notef("these keys were left out: %s", strings.Join(unknown, ", "))
	}
	if e.Address == "" {
		e.Problem = cmp.Or(e.Problem, "the job has no url")
	}
	return e
}

// scalar is "" for a list or a mapping.
func scalar(value any) string {
	switch value.(type) {
	case nil, []any, map[string]any, map[any]any:
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

func scalars(value any) map[string]any {
	mapping, _ := value.(map[string]any)
	texts := map[string]any{}
	for key, v := range mapping {
		texts[key] = scalar(v)
	}
	return texts
}

// addFilters takes a list of filters, or the older form "css:main,html2text".
func (e *Entry) addFilters(filters any) {
	steps, _ := filters.([]any)
	for step := range strings.SplitSeq(scalar(filters), ",") {
		name, argument, _ := strings.Cut(step, ":")
		steps = append(steps, map[string]any{strings.TrimSpace(name): argument})
	}
	for _, step := range steps {
		named, _ := step.(map[string]any)
		if named == nil {
			e.addFilter(scalar(step), nil)
		}
		for _, name := range slices.Sorted(maps.Keys(named)) {
			e.addFilter(name, named[name])
		}
	}
}

func (e *Entry) addFilter(name string, argument any) {
	options, _ := argument.(map[string]any)
	option := func(key string) string { return cmp.Or(scalar(options[key]), scalar(argument)) }
	narrow := func(selector string) {
		// Filters work on one another's results.
		if n := len(e.Choices.Select); n > 0 && !strings.Contains(e.Choices.Select[n-1]+selector, ",") {
			selector, e.Choices.Select = e.Choices.Select[n-1]+" "+selector, e.Choices.Select[:n-1]
		}
		e.addSelector(&e.Choices.Select, selector)
	}
	switch name {
	case "", "html2text", "strip", "striplines", "beautify": // Freshet compares text as it is
	case "css":
		narrow(option("selector"))
		e.addSelector(&e.Choices.Ignore, scalar(options["exclude"]))
	case "element-by-id":
		narrow(fmt.Sprintf("[id=%q]", option("id")))
	case "element-by-class":
		narrow(fmt.Sprintf("[class=%q]", option("class")))
	case "element-by-tag":
		narrow(option("tag"))
	case "grepi":
		e.addIgnoredLines(option("re"))
	default:
		e.notef("the filter %s was left out", name)
	}
}
