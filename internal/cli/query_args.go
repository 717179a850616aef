package cli

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

func takesQuery(command *kong.Node) bool {
	return slices.ContainsFunc(command.Positional, func(arg *kong.Positional) bool { return arg.Name == "query" })
}

// shieldNegations keeps a query that starts with a negation, such as -used, from being read as flags. One
// letter, or the name of a flag, is more likely a flag that was misspelt, and is left to fail as one.
func shieldNegations(command *kong.Node, args []string) []string {
	flags := slices.Concat(command.AllFlags(false)...)
	flagNamed := func(name string) *kong.Flag {
		if i := slices.IndexFunc(flags, func(f *kong.Flag) bool { return f.Name == name }); i >= 0 {
			return flags[i]
		}
		return nil
	}
	isNegation := func(arg string) bool {
		word, dashed := strings.CutPrefix(arg, "-")
		name, _, _ := strings.Cut(word, "=")
		return dashed && !strings.HasPrefix(word, "-") && utf8.RuneCountInString(word) > 1 && flagNamed(name) == nil
	}
	var kept, query []string
	for i := 0; i < len(args); i++ {
		name, long := strings.CutPrefix(args[i], "--")
		switch flag := flagNamed(name); {
		case args[i] == "--":
			query, i = append(query, args[i+1:]...), len(args)
		case long && flag != nil && !flag.IsBool() && i+1 < len(args):
			if i++; name == "query" && isNegation(args[i]) {
				kept = append(kept, "--query="+args[i])
			} else {
				kept = append(kept, args[i-1], args[i])
			}
		case takesQuery(command) && isNegation(args[i]), query != nil && !strings.HasPrefix(args[i], "-"):
			query = append(query, args[i])
		default:
			kept = append(kept, args[i])
		}
	}
	if query == nil {
		return kept
	}
	return slices.Concat(kept, []string{"--"}, query)
}

// queryAdvice is for a query that the shell has split, or that was taken for flags.
func queryAdvice(command *kong.Node, err error) string {
	switch text := err.Error(); {
	case !takesQuery(command):
	case strings.HasPrefix(text, "unexpected argument"):
		return ": put the whole query in single quotes"
	case strings.HasPrefix(text, "unknown flag -") && !strings.HasPrefix(text, "unknown flag --"):
		return "; a flag takes two dashes, and in a query write NOT in place of this one"
	}
	return ""
}
