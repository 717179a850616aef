package render

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// A page looks empty with less main text than this, apart from its headings.
	minTextBytes = 80
	// Longer than these, a text is no placeholder, button or part of a widget.
	maxPlaceholderBytes = 120
	maxButtonBytes      = 60
	maxWidgetBytes      = 800
	// maxPlaceholderWords tells "Loading results" from a sentence about loading bays.
	maxPlaceholderWords = 3
)

// LooksEmpty reports whether a page has next to no main text.
func LooksEmpty(page *extract.Document) bool {
	size := 0
	for i := range page.Blocks {
		if b := &page.Blocks[i]; b.Main && b.Kind != maintext.Heading && !isPlaceholder(b.Text) {
			if size += len(b.Text); size >= minTextBytes {
				return false
			}
		}
	}
	return true
}

// isShell reports whether a page has nothing of its own: no text, or only a little around a placeholder.
func isShell(page *extract.Document) bool {
	return LooksEmpty(page) && (!hasText(page) || slices.ContainsFunc(page.Blocks, func(b maintext.Block) bool { return isPlaceholder(b.Text) }))
}

// staysBlank reports whether scripts have given a shell no text, links or items.
func staysBlank(plain, rendered *extract.Document) bool {
	return isShell(rendered) && len(rendered.Links) <= len(plain.Links) && len(rendered.Items) <= len(plain.Items)
}

func hasText(page *extract.Document) bool {
	return slices.ContainsFunc(page.Blocks, func(b maintext.Block) bool {
		return b.Main && b.Kind != maintext.Heading && len(b.Links) == 0 && !isPlaceholder(b.Text)
	})
}

// isPlaceholder reports whether a text is a placeholder such as "Loading…".
func isPlaceholder(text string) bool {
	if len(text) > maxPlaceholderBytes {
		return false
	}
	text = strings.ToLower(text)
	if strings.Contains(text, "javascript") {
		return containsAny(text, "enable", "need", "require", "abilit", "aktiv", "activ", "habilit")
	}
	if strings.HasPrefix(text, "{{") && strings.HasSuffix(text, "}}") {
		return true
	}
	trailsOff := strings.HasSuffix(text, "…") || strings.HasSuffix(text, "...")
	waits := containsAny(text, "loading", "please wait", "caricamento", "chargement", "cargando", "carregando", "laden", "lädt",
		"ładowanie", "laddar", "загрузка", "加载", "読み込み", "로딩")
	n := len(strings.Fields(text))
	return waits && (trailsOff || n == 1) || trailsOff && n <= maxPlaceholderWords
}

// newBlocks yields the blocks that are not old, and whether each belongs to a consent banner or an offer
// to chat. Such a widget is known by its wording, and takes in the small print and buttons that follow.
func newBlocks(blocks []maintext.Block, old map[uint64]bool) iter.Seq2[*maintext.Block, bool] {
	return func(yield func(*maintext.Block, bool) bool) {
		widget := false
		for i := range blocks {
			b := &blocks[i]
			if old[b.Hash] {
				widget = false
				continue
			}
			text := strings.ToLower(b.Text)
			follows := widget && (len(text) <= maxButtonBytes && b.Kind != maintext.Heading || mentionsConsent(text))
			widget = len(text) <= maxWidgetBytes && (follows || opensWidget(text))
			if !yield(b, widget) {
				return
			}
		}
	}
}

func opensWidget(text string) bool {
	return containsAny(text, "cookie", "куки") && mentionsConsent(text) || containsAny(text, "value your privacy", "chat with", "live chat",
		"start a chat", "start chat", "chat now", "chatta con", "chatea con", "how can we help", "how can i help", "type a message", "type your message")
}

func mentionsConsent(text string) bool {
	return containsAny(text, "accept", "accett", "acept", "aceit", "akzept", "agree", "consent", "privacy", "policy", "settings", "preferen",
		"we use", "uses cookie", "utiliz", "utilis", "verwend", "gebruik", "использ")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// words yields a text's words in lower case. In a script without spaces, each character counts as one.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
			for field != "" {
				size := len(field)
				if i := strings.IndexFunc(field, isUnspaced); i > 0 {
					size = i
				} else if i == 0 {
					_, size = utf8.DecodeRuneInString(field)
				}
				if !yield(field[:size]) {
					return
				}
				field = field[size:]
			}
		}
	}
}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
