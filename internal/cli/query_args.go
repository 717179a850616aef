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
	if !takesQuery(command) && flagNamed("query") == nil {
		return args
	}
	isNegation := func(arg string) bool {
		word, dashed := strings.CutPrefix(arg, "-")
		name, _, _ := strings.Cut(word, "=")
		return dashed && !strings.HasPrefix(word, "-") && utf8.RuneCountInString(word) > 1 && flagNamed(name) == nil
	}
	var named, words []string
	for i := 0; i < len(args); i++ {
		name, long := strings.CutPrefix(args[i], "--")
		switch flag := flagNamed(name); {
		case args[i] == "--":
			words, i = append(words, args[i+1:]...), len(args)
		case long && flag != nil && !flag.IsBool() && i+1 < len(args):
			if i++; name == "query" && isNegation(args[i]) {
				named = append(named, "--query="+args[i])
			} else {
				named = append(named, args[i-1], args[i])
			}
		case isNegation(args[i]), !strings.HasPrefix(args[i], "-"):
			words = append(words, args[i])
		default:
			named = append(named, args[i])
		}
	}
	depth := min(command.Depth()+1, len(words))
	return slices.Concat(words[:depth], named, []string{"--"}, words[depth:])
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
