package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// manCommand prints the manual page that a release installs, from the same texts as --help.
type manCommand struct{}

func (*manCommand) Run(line *kong.Context, c *console) error {
	c.text(fmt.Sprintf(".TH FRESHET 1 \"\" \"Freshet %s\"\n.nh\n.ad l", roff(c.env.Version)))
	c.text(".SH NAME\nfreshet \\- watch web sites, and report what changes in them")
	c.text(".SH SYNOPSIS\n.B freshet\n.I COMMAND\n[flags]\n.SH DESCRIPTION")
	manText(c, line.Model.Help)
	c.text(".SH GLOBAL FLAGS\nEach has a variable, as have the flags of serve: FRESHET_DATA for \\-\\-data, and so on.")
	manFlags(c, line.Model.Node)
	c.text(".SH COMMANDS")
	for _, command := range line.Model.Leaves(true) {
		c.text(fmt.Sprintf(".SS %s", roff(command.Summary())))
		manText(c, command.Help+"\n\n"+command.Detail)
		manFlags(c, command)
	}
	c.text(".SH SEE ALSO\nThe manual is in /usr/share/doc/freshet. Start with tutorial.md.")
	return nil
}

// manText fills each paragraph, unless it is indented as an example.
func manText(c *console, text string) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		if strings.HasPrefix(paragraph, "\t") {
			c.text(fmt.Sprintf(".IP\n.nf\n%s\n.fi", roff(strings.ReplaceAll(paragraph, "\t", ""))))
		} else {
			c.text(fmt.Sprintf(".PP\n%s", roff(paragraph)))
		}
	}
}

func manFlags(c *console, node *kong.Node) {
	for _, flag := range node.Flags {
		if !flag.Hidden {
			c.text(fmt.Sprintf(".TP\n\\fB%s\\fR\n%s", roff(flag.Summary()), roff(flag.Help)))
		}
	}
}

// roff keeps text from being read as requests, and its hyphens and quotes fit for pasting into a shell.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "\n", "\n\\&").Replace(text)
}
