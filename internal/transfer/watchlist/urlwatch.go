package watchlist

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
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
	list.Notes = []string{"urlwatch keeps its reporters in another file: say where to send with `freshet sub add`"}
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
	e.readJob(job)
	if e.Address == "" {
		e.Problem = cmp.Or(e.Problem, "the job has no url")
	}
	return e
}

func (e *Entry) readJob(job fields) {
	e.Title, e.Address, e.Paused = job.text("name"), job.text("url"), !job.flag("enabled", true)
	inBrowser := job.flag("use_browser", false)
	if address := job.text("navigate"); address != "" || inBrowser {
		e.Address, e.Choices.Render = cmp.Or(address, e.Address), new(source.RenderAlways)
	}
	if selector := job.text("wait_for"); selector != "" {
		e.setSteps(source.Steps{{Verb: source.Wait, Target: selectorOf(selector)}})
	}
	body := job.text("data")
	if data := job.object("data"); data != nil {
		form := url.Values{}
		for _, name := range data.keys() {
			form[name] = data.list(name)
		}
		body = form.Encode()
	}
	method := "GET"
	if body != "" {
		method = "POST"
	}
	e.setRequest(cmp.Or(job.text("method"), method), body)
	if job.text("command") != "" {
		e.Problem = "it runs a command, which Freshet does not do"
	}

	var pairs []string
	cookies, more := job.object("cookies"), fields{}
	for _, name := range cookies.keys() {
		pairs = append(pairs, name+"="+scalar(cookies[name]))
		more["Cookie"] = strings.Join(pairs, "; ")
	}
	if agent := job.text("useragent"); agent != "" {
		more["User-Agent"] = agent
	}
	e.addHeaders(job.object("headers"), more)
	proxy, secureProxy := job.text("http_proxy"), job.text("https_proxy")
	if strings.HasPrefix(e.Address, "https:") {
		proxy, secureProxy = secureProxy, proxy
	}
	if proxy = cmp.Or(proxy, secureProxy); proxy != "" {
		e.setProxy(proxy)
	}
	if timeout := seconds(job.number("timeout")); timeout > 0 {
		e.Choices.Timeout = &timeout
	}
	e.addTags(job.list("tags")...)
	e.addFilters(job["filter"])
	e.addFilters(job["filters"])
	e.dropMisfits("")
	e.noteLeft(job.left(func(key string) bool { return key == "kind" || key == "filter" || key == "filters" }))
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
	options := fieldsOf(argument)
	option := func(key string) string { return cmp.Or(options.text(key), scalar(argument)) }
	switch name {
	case "", "html2text", "strip", "striplines", "beautify", "format-json", "pretty-xml", "pdf2text", "ical2text", "csv2text":
		return // Freshet reads the text of any document
	case "css":
		e.narrow(option("selector"))
		e.addSelector(&e.Choices.Ignore, options.text("exclude"))
	case "xpath":
		e.narrow("xpath:" + option("path"))
		if exclude := options.text("exclude"); exclude != "" {
			e.addSelector(&e.Choices.Ignore, "xpath:"+exclude)
		}
	case "element-by-id":
		e.narrow(fmt.Sprintf("[id=%q]", option("id")))
	case "element-by-class":
		e.narrow(fmt.Sprintf("[class=%q]", option("class")))
	case "element-by-tag":
		e.narrow(option("tag"))
	case "jq":
		program := option("query")
		if e.Choices.JQ != nil {
			program = *e.Choices.JQ + " | " + program
		}
		e.setJQ(program)
	case "grepi":
		e.addIgnoredLines(option("re"))
	case "re.sub":
		pattern := option("pattern")
		if _, err := regexp.Compile(pattern); err != nil || pattern == "" || options.text("repl") != "" {
			e.notef("the filter re.sub was left out, as only one that deletes, in the syntax of RE2, is carried over")
		} else {
			e.Choices.IgnoreText = append(e.Choices.IgnoreText, pattern)
		}
	default:
		e.notef("the filter %s was left out", name)
		return
	}
	if left := options.left(func(key string) bool { return key == "method" }); len(left) > 0 {
		e.notef("of the filter %s, these were left out: %s", name, strings.Join(left, ", "))
	}
}

// narrow applies a selector to what the one before has kept, as urlwatch's filters work on one another's results.
func (e *Entry) narrow(selector string) {
	var before string
	if len(e.Choices.Select) > 0 {
		before = e.Choices.Select[0]
	}
	path, isPath := strings.CutPrefix(selector, "xpath:")
	outer, afterPath := strings.CutPrefix(before, "xpath:")
	switch {
	case before == "":
	case isPath && afterPath && strings.HasPrefix(path, "//") && !strings.Contains(outer+path, "|"):
		selector = before + path
	case !isPath && !afterPath && !strings.Contains(before+selector, ","):
		selector = before + " " + selector
	default:
		e.notef("the filter %q was left out, as it cannot be joined to the one before", selector)
		return
	}
	var narrowed []string
	if e.addSelector(&narrowed, selector); narrowed != nil {
		e.Choices.Select = narrowed
	}
}
