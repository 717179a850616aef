package pick

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	// builtName is what bundlers and page builders write.
	builtName = regexp.MustCompile(`^(css|sc|jsx|jss|svelte|emotion|styled|astro|framer|ng|ember|yui|radix|headlessui|mui|makeStyles|tw)[-_\d]`)
	// moduleName is a CSS module's: the file and the class, which stay, and a hash.
	moduleName = regexp.MustCompile(`^([A-Za-z][A-Za-z-]*_{1,2}[A-Za-z][A-Za-z-]*_{2,3})[\w-]{5,8}$`)
	// passingName tells of a state or of looks. "price-sale" is gone when the sale is.
	passingName = regexp.MustCompile(`(?i)^(is|has|no|js|not|text|bg|font|border|rounded|shadow|items|justify|align|self|gap|space|col|d|[mp][trblxyse]?|[wh]|min|max|z|overflow|leading|tracking)-|` +
		`^(flex|grid|block|inline|relative|absolute|fixed|sticky|clearfix|clear|left|right|center|flex-\w+|line-through|bold|small|large|lazy\w*)$|--|` +
		`(^|[-_])(active|current|selected|open|opened|closed|hidden|visible|show|shown|hover|focus|loaded|loading|first|last|odd|even|disabled|` +
		`sale|onsale|instock|outofstock|soldout|available|unavailable|in-stock|out-of-stock|success|warning|danger|error|red|green|animated?)($|[-_])`)
	wordOf     = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	consonants = regexp.MustCompile(`(?i)[^aeiouy]{5}`)
)

// Many hashes are five to seven letters that can be spoken, so a name of that shape must be a usual one.
var (
	hashShaped = regexp.MustCompile(`^[A-Za-z]{5,7}$`)
	usualNames = strings.Fields(`about account action address agenda alert amount answer archive article aside author avatar badge banner basket
bio block blog body brand button byline caption card cart chapter chart column comment contact content cost count course cover date deal detail
doc entry event excerpt faq fee field figure file filter footer form gallery header heading hero hour image index info inner intro issue item job
label lead legal link list listing login logo main media member menu message meta name navbar new news note notice number offer office option
outer page pager panel person phone photo place plan post price pricing product profile prose quote rate rating recipe release result review
row score search section service shop sidebar site size slot spec status stock store story summary tab table tag teaser tender term text ticket
time title topic total update value venue version video viewer weather widget wrapper`)
)

// lasts reports whether a class or an id looks chosen by a person, for what the element is.
func lasts(name string) bool {
	if !plainName.MatchString(name) || len(name) > 60 || builtName.MatchString(name) || passingName.MatchString(name) {
		return false
	}
	if hashShaped.MatchString(name) {
		return slices.Contains(usualNames, strings.TrimSuffix(strings.ToLower(name), "s")) || slices.Contains(usualNames, name)
	}
	return !slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' }), looksRandom)
}

// looksRandom takes a part of a name. A number counts, as it is a position or a key.
func looksRandom(part string) bool {
	if strings.ContainsAny(part, "0123456789") {
		return true
	}
	words := wordOf.FindAllString(part, -1)
	return slices.ContainsFunc(words, func(word string) bool {
		// The words of camelCase are longer than the runs of a hash, and can be spoken.
		return consonants.MatchString(word) || len(words) > 1 && (len(word) < 3 || !strings.ContainsAny(word, "aeiouyAEIOU") || word == strings.ToUpper(word))
	})
}

// namingAttributes say what an element is.
var namingAttributes = []string{"itemprop", "data-testid", "data-test", "data-qa", "data-cy", "name", "for", "role", "aria-label", "type"}

func attribute(n *html.Node, name string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}

// maxClasses bounds those of one element that are tried.
const maxClasses = 4

// names returns the simple selectors that describe an element by more than its tag, the most lasting first.
func names(n *html.Node) (all []string) {
	tag := tagOf(n)
	if id := attribute(n, "id"); lasts(id) {
		all = append(all, "#"+id)
	}
	for _, name := range namingAttributes {
		if value := attribute(n, name); isLabel(value) {
			all = append(all, tag+"["+name+`="`+value+`"]`)
		}
	}
	var classes []string
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		if module := moduleName.FindStringSubmatch(class); module != nil {
			classes = append(classes, `[class*="`+module[1]+`"]`)
		} else if lasts(class) {
			classes = append(classes, "."+class)
		}
	}
	for _, class := range classes[:min(len(classes), maxClasses)] {
		all = append(all, tag+class)
	}
	return all
}

func tagOf(n *html.Node) string {
	if plainName.MatchString(n.Data) {
		return n.Data
	}
	return "*"
}

// isLabel reports whether a text is short, holds no figure, and needs no escape between quotes.
func isLabel(text string) bool {
	return len(text) > 1 && len(text) <= 60 && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsDigit(r) || unicode.IsControl(r) || r == '"' || r == '\\'
	})
}
