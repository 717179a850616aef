package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
)

// Known holds values that events are known to have.
type Known struct {
	// Sources has both names and addresses.
	Sources, Kinds, Formats map[string]bool
	Tags                    []string
}

// Warnings describes the parts of a query that are valid but probably mistakes.
func (n Node) Warnings(known Known) (warnings []error) {
	add := func(more ...error) {
		for _, warning := range more {
			if warning != nil && !slices.ContainsFunc(warnings, func(other error) bool { return other.Error() == warning.Error() }) {
				warnings = append(warnings, warning)
			}
		}
	}
	add(n.warning(known))
	for i, child := range n.Children {
		if add(child.Warnings(known)...); n.Op == And && i > 0 {
			add(restOfPrice(n.Children[i-1], child))
		}
	}
	return warnings
}

// restOfPrice warns of a word that seems to be part of the price before it, as in "1 299" or "30 EUR".
func restOfPrice(price, word Node) error {
	if _, isNumber := readDecimal(price.Value); !isNumber || price.Op == Contains || !event.IsPrice(price.Attribute) || word.Op != Contains || word.Attribute != "" {
		return nil
	}
	switch {
	case spacedThousands.MatchString(price.Value + " " + word.Value):
		return errSpaceInPrice.With(price.Value, word.Value)
	case currencyWord.MatchString(word.Value):
		return errCurrencyAsWord.With(word.Value)
	}
	return nil
}

func (n Node) warning(known Known) error {
	word := n.Op == Contains && n.Attribute == "" && !n.Prefix
	switch operator, function := strings.ToUpper(n.Value), Op(n.Value); {
	case word && n.Value != operator && isOperator(operator):
		return errOperatorAsWord.With(n.Value, operator)
	case word && function == Has:
		return errHasAsWord
	case strings.HasPrefix(n.Value, "'"):
		return errApostrophe.With(n.Value)
	case n.Op != Contains && event.IsPrice(n.Attribute) && pointOrThousands.MatchString(n.Value):
		return errPointInPrice.With(n.Value, strings.Replace(n.Value, ".", "", 1))
	case n.Op != Equal && n.Op != NotEqual:
		return nil
	}
	switch n.Attribute {
	case "availability", "offersavailability":
		return unknownAvailability(n)
	case nameSource:
		return unknownSource(n.Value, slices.Sorted(maps.Keys(known.Sources)))
	case nameType:
		return unknownType(n.Value)
	case nameTags:
		if !slices.ContainsFunc(known.Tags, func(tag string) bool { return strings.EqualFold(tag, n.Value) }) {
			return errUnknownTag.With(n.Value)
		}
	case "kind":
		return misspelt(n, known.Kinds)
	case "format":
		return misspelt(n, known.Formats)
	}
	return nil
}

func unknownSource(name string, sources []string) error {
	if slices.ContainsFunc(sources, func(source string) bool { return SourceForm(source) == SourceForm(name) }) {
		return nil
	}
	if nearest := Nearest(name, sources); nearest != "" {
		return errMisspeltSource.With(name, nearest)
	}
	return errUnknownSource.With(name)
}

// unknownType lets a type pass that is unlike Freshet's, as a publisher may have any.
func unknownType(name string) error {
	short := strings.TrimPrefix(strings.ToLower(name), "freshet.")
	group, _, _ := strings.Cut(short, ".")
	var alike []string
	for _, t := range event.Types() {
		own := strings.TrimPrefix(string(t), "freshet.")
		if own == short {
			return nil
		} else if strings.HasPrefix(own, group+".") || strings.HasSuffix(own, "."+short) {
			alike = append(alike, own)
		}
	}
	if alike == nil {
		return nil
	}
	return errUnknownType.With(name, strings.Join(alike, ", "))
}

// misspelt warns of an unseen value only if a similar one has been seen.
func misspelt(n Node, seen map[string]bool) error {
	spellings := map[string]string{}
	for value := range seen {
		if strings.EqualFold(value, n.Value) {
			return nil
		}
		spellings[event.FlatName(value)] = value
	}
	if nearest := Nearest(n.Value, slices.Collect(maps.Keys(spellings))); nearest != "" {
		return errMisspeltValue.With(n.Attribute, n.Value, spellings[nearest])
	}
	return nil
}

func unknownAvailability(n Node) error {
	if slices.ContainsFunc(event.Availabilities, func(constant string) bool {
		return wholeValue(n.Attribute, constant) == wholeValue(n.Attribute, n.Value)
	}) {
		return nil
	}
	return errUnknownAvailability.With(n.Value, strings.Join(event.Availabilities, ", "))
}
