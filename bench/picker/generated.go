package main

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// generated lists the class names of common tools. It shares nothing with the picker's own test of a name.
// The last group of each pattern is the part that a new build changes.
var generated = []*regexp.Regexp{
	regexp.MustCompile(`^(?:css|sc|jsx|svelte|astro|framer|emotion)-(\w+)`),
	regexp.MustCompile(`^[A-Za-z][\w-]*_[\w-]*__([\w-]{5})$`),
	regexp.MustCompile(`^(?:elementor-element|fl-node|wp-container[a-z-]*|wp-elements|et_pb_[a-z]+|vc_custom|tdi|comp|gb-[a-z]+|kt-[a-z]+|uagb-block)[-_]([a-z]*\d\w*)$`),
	regexp.MustCompile(`^.*?([0-9a-f]*(?:\d[a-f]|[a-f]\d)[0-9a-f]{4,})$`),
}

// ownAttribute remembers the class that addGeneratedClasses gave.
const ownAttribute = "data-generated"

// hash writes a class as styled-components, Emotion or StyleX would.
func hash(random *rand.Rand) string {
	const letters, lower = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz0123456789"
	switch random.IntN(3) {
	case 0:
		return scramble(random, letters[:12], 1) + scramble(random, letters, 5)
	case 1:
		return "css-" + scramble(random, lower, 7)
	}
	return "x1" + scramble(random, lower, 6)
}

func scramble(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func class(n *html.Node) *html.Attribute {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "class" })
	if i < 0 {
		i, n.Attr = len(n.Attr), append(n.Attr, html.Attribute{Key: "class"})
	}
	return &n.Attr[i]
}

// addGeneratedClasses gives every element a generated class of its own, as most pages of a corpus have none.
// Being unique, each is a tempting selector.
func addGeneratedClasses(root *html.Node, random *rand.Rand) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			name := hash(random)
			class(n).Val = name + " " + class(n).Val
			n.Attr = append(n.Attr, html.Attribute{Key: ownAttribute, Val: name})
		}
	}
}

// renameGenerated changes the classes that were added, and those that the page's own tools made.
func renameGenerated(root *html.Node, random *rand.Rand) {
	for n := range root.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		names := strings.Fields(class(n).Val)
		for i, name := range names {
			if slices.Contains(n.Attr, html.Attribute{Key: ownAttribute, Val: name}) {
				names[i] = hash(random)
				continue
			}
			for _, pattern := range generated {
				if at := pattern.FindStringSubmatchIndex(name); at != nil {
					names[i] = name[:at[2]] + scramble(random, "abcdef0123456789", at[3]-at[2]) + name[at[3]:]
					break
				}
			}
		}
		class(n).Val = strings.Join(names, " ")
	}
}
