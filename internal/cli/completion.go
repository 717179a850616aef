package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/freshet/freshet/internal/app"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Completes commands and flags, and otherwise the names of files.

Examples:

	source <(freshet completion bash)
	freshet completion fish > ~/.config/fish/completions/freshet.fish`
}

// The scripts ask the program itself, so they stay right across upgrades.
const (
	bashScript = `_freshet() { mapfile -t COMPREPLY < <(freshet complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); }
complete -o default -F _freshet freshet`
	zshScript = `#compdef freshet
_freshet() {
  local -a found=(${(f)"$(freshet complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _freshet ]]; then _freshet; else compdef _freshet freshet; fi`
	fishScript = `function __freshet
  set -l current (commandline -ct)
  freshet complete -- (commandline -opc)[2..-1] "$current" 2>/dev/null
end
complete -c freshet -f -n '__freshet | string length -q' -a '(__freshet)'`
)

func (cmd *completionCommand) Run(_ context.Context, _ *app.App, c *console) error {
	c.text(map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[cmd.Shell])
	return nil
}

// completeCommand prints what the last of the words typed may become.
type completeCommand struct {
	Words []string `arg:""`
}

func (cmd *completeCommand) Run(line *kong.Context, c *console) error {
	before, current := cmd.Words[:len(cmd.Words)-1], cmd.Words[len(cmd.Words)-1]
	var flag string
	// Of --flag=value, bash makes three words and replaces the last. The other shells make one.
	switch name, value, joined := strings.Cut(current, "="); {
	case current == "=":
		current = ""
	case joined && strings.HasPrefix(name, "--"):
		before, flag, current = append(slices.Clone(before), name), name+"=", value
	case len(before) > 0 && before[len(before)-1] == "=":
		before = before[:len(before)-1]
	}
	for _, candidate := range candidates(line.Model.Node, before, current) {
		if strings.HasPrefix(candidate, current) {
			c.say("%s", flag+candidate)
		}
	}
	return nil
}

func candidates(node *kong.Node, before []string, current string) (names []string) {
	for _, word := range before {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			node = node.Children[i]
		}
	}
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		if len(before) > 0 && before[len(before)-1] == "--"+flag.Name && !flag.IsBool() {
			return choicesOf(flag.Value)
		}
		if strings.HasPrefix(current, "-") {
			names = append(names, "--"+flag.Name)
		}
	}
	for _, child := range node.Children {
		if !child.Hidden {
			names = append(names, child.Name)
		}
	}
	for _, argument := range node.Positional {
		names = append(names, choicesOf(argument)...)
	}
	return names
}

// A value that a service checks, for all front ends alike, has choices in place of an enum.
func choicesOf(value *kong.Value) []string {
	return strings.Fields(strings.ReplaceAll(cmp.Or(value.Enum, value.Tag.Get("choices")), ",", " "))
}
