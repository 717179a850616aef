package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"unicode"
	"unicode/utf8"
)

// console is how a command talks to its user. Results go to standard output, and all else to
// standard error. Text passes through printable on its way, as much of it comes from the web.
type console struct {
	Streams
	env Env
	// out keeps its first error, which Main reports, so a short answer need not check each write.
	out      *bufio.Writer
	json     bool
	dataFlag string
	// log is set only for a server.
	log *slog.Logger
}

func newConsole(streams Streams, env Env) *console {
	return &console{Streams: streams, env: env, out: bufio.NewWriterSize(streams.Out, 32<<10)}
}

// say prints a line of the result.
func (c *console) say(format string, args ...any) {
	fmt.Fprintln(c.out, oneLine(fmt.Sprintf(format, args...)))
}

// text prints a page's text, which ends with a line feed unless it is empty.
func (c *console) text(text string) {
	if text != "" {
		fmt.Fprintln(c.out, strings.TrimSuffix(printable(text), "\n"))
	}
}

// record prints one line of JSON.
func (c *console) record(value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON lets DEL and the C1 controls through as they are, and some terminals obey them.
	rest := line.Bytes()
	for {
		i := bytes.IndexFunc(rest, func(r rune) bool { return r >= 0x7f && r <= 0x9f })
		if i < 0 {
			_, err := c.out.Write(rest)
			return err
		}
		control, size := utf8.DecodeRune(rest[i:])
		fmt.Fprintf(c.out, `%s\u%04x`, rest[:i], control)
		rest = rest[i+size:]
	}
}

// answer prints a record with --json, and otherwise a sentence.
func (c *console) answer(record any, format string, args ...any) error {
	if c.json {
		return c.record(record)
	}
	c.say(format, args...)
	return nil
}

// complain prints an error, a warning or a note as one line.
func (c *console) complain(format string, args ...any) {
	c.aside("freshet: " + c.onThisData(oneLine(fmt.Sprintf(format, args...))) + "\n")
}

// hint prints a line that only a person at a terminal wants.
func (c *console) hint(format string, args ...any) {
	if c.ErrIsTerminal {
		c.aside(oneLine(fmt.Sprintf(format, args...)) + "\n")
	}
}

// aside writes to standard error, after whatever was printed before it.
func (c *console) aside(text string) {
	_ = c.out.Flush()
	fmt.Fprint(c.Err, text)
}

// command spells a command to suggest, so that it can be pasted into a shell.
func (c *console) command(words ...string) string {
	line := "freshet" + c.dataFlag
	for _, word := range words {
		line += " " + shellWord(word)
	}
	return line
}

// onThisData completes the commands that a message of app suggests, as app does not know the flags.
func (c *console) onThisData(message string) string {
	const opening = "`freshet "
	parts := strings.Split(message, opening)
	for i := 1; i < len(parts); i++ {
		if command, _, _ := strings.Cut(parts[i], "`"); c.dataFlag != "" && !strings.HasPrefix(command, "--") && !strings.HasSuffix(command, "--help") {
			parts[i] = c.dataFlag[1:] + " " + parts[i]
		}
	}
	return strings.Join(parts, opening)
}

// confirm asks a question, to which anything but yes is no.
func (c *console) confirm(ctx context.Context, question string) (bool, error) {
	c.aside(oneLine(question) + " [y/N] ")
	yes, err := unlessInterrupted(ctx, func() (bool, error) {
		line, _ := bufio.NewReader(c.In).ReadString('\n')
		line = strings.ToLower(strings.TrimSpace(line))
		return line == "y" || line == "yes", nil
	})
	if err != nil {
		c.aside("\n") // ends the line of the question
	}
	return yes, err
}

// plainTerminal reports whether the terminal understands no escape codes.
func (c *console) plainTerminal() bool { return c.env.Getenv("TERM") == "dumb" }

func (c *console) colour() bool {
	return c.OutIsTerminal && !c.plainTerminal() && c.env.Getenv("NO_COLOR") == ""
}

// unlessInterrupted leaves behind a read that cannot be cancelled, such as one of standard input.
func unlessInterrupted[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var (
		value, none T
		done        = make(chan error, 1)
	)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// printable replaces the characters that a terminal would obey, other than line feeds and tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(printable(text), "\n", "; "), "\t", " ")
}

func shellWord(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:%,=@+", r)
	}
	if !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
