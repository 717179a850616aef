package index

import (
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

// sourceTerm is indexed with each document of a source. No word has an underscore.
func sourceTerm(id source.ID) string { return "_" + strconv.FormatInt(int64(id), 36) }

// group joins what spell makes of each part, in brackets.
func group[T any](parts []T, operator string, spell func(T) string) string {
	spelt := make([]string, len(parts))
	for i, part := range parts {
		spelt[i] = spell(part)
	}
	return "(" + strings.Join(spelt, " "+operator+" ") + ")"
}
