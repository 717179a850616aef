// Package template words a message, or a webhook's body, as the user has asked: a Go text/template
// over the event's JSON. Each value is escaped for where it lands, and the work is bounded.
package template

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	gotemplate "text/template"
	"text/template/parse"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/event"
)

// The limits of a template.
const (
	MaxBytes       = 16 << 10
	MaxOutputBytes = 256 << 10
	maxSteps       = 20_000
	// maxWorkBytes bounds the text that functions make along the way, which need never be written.
	maxWorkBytes = 16 << 20
)

// Format is what a template writes, named by its media type.
type Format string

// The formats.
const (
	Text Format = "text/plain; charset=utf-8"
	JSON Format = "application/json"
	XML  Format = "application/xml; charset=utf-8"
	Form Format = "application/x-www-form-urlencoded"
)

// The functions that Parse adds to a template's tree.
const (
	escapeFunction = "_escape"
	stepFunction   = "_step"
)

// These match an outline, in which a zero byte stands for each value.
var (
	jsonOutline = regexp.MustCompile(`^(\{|\[\s*["{\[]|\[[\s\x00,]*\]$)`)
	xmlOutline  = regexp.MustCompile(`(?s)^<[?\pL].*>$`)
	formOutline = regexp.MustCompile(`^[\w.\[\]-]+=\S*$`)
)

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	parsed *gotemplate.Template
	format Format
}

// Parse reads a template, and tells its format by the text around its values.
func Parse(text string) (*Template, error) {
	switch {
	case len(text) > MaxBytes:
		return nil, errTooLong.With(MaxBytes)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return nil, errNotText
	}
	parsed, err := gotemplate.New("").Funcs(comparisons()).Funcs(new(run).functions()).Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, reworded(err)
	}
	var r rewriter
	if r.list(parsed.Root); r.nests || len(parsed.Templates()) > 1 {
		return nil, errNested
	}
	t := &Template{parsed: parsed, format: Text}
	switch outline := strings.TrimSpace(r.outline.String()); {
	case jsonOutline.MatchString(outline):
		t.format = JSON
	case xmlOutline.MatchString(outline):
		t.format = XML
	case formOutline.MatchString(outline):
		t.format = Form
	}
	return t, nil
}

// Format is that of Body.
func (t *Template) Format() Format { return t.format }

// Text words an event for a person. It is plain text, which the channel escapes as a whole.
func (t *Template) Text(subscription string, e *event.Event) (string, error) {
	out, err := t.execute(Text, subscription, e)
	return string(out), err
}

// Body words an event for a program.
func (t *Template) Body(subscription string, e *event.Event) ([]byte, error) {
	body, err := t.execute(t.format, subscription, e)
	if err == nil && t.format == JSON {
		if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
			return nil, errNotJSON.With(err)
		}
	}
	return body, err
}

func (t *Template) execute(format Format, subscription string, e *event.Event) ([]byte, error) {
	encoded, err := e.Delivered(subscription)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return nil, err
	}
	fields["revision"] = e.Revision // so that it compares with a number
	own, err := t.parsed.Clone()
	if err != nil {
		return nil, err
	}
	r := &run{format: format}
	if err := own.Funcs(r.functions()).Funcs(gotemplate.FuncMap{escapeFunction: r.escape, stepFunction: r.step}).Execute(r, fields); err != nil {
		return nil, cmp.Or(r.limit, reworded(err))
	}
	return r.out, nil
}

// rewriter sends each value that is written through escapeFunction, and counts each stretch of a template as it runs.
type rewriter struct {
	outline strings.Builder
	nests   bool
}

func (r *rewriter) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			r.outline.Write(node.Text)
		case *parse.ActionNode:
			r.action(node.Pipe)
		case *parse.IfNode:
			r.branch(&node.BranchNode)
		case *parse.WithNode:
			r.branch(&node.BranchNode)
		case *parse.RangeNode:
			r.branch(&node.BranchNode)
			step := &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{call(stepFunction)}}
			node.List.Nodes = append([]parse.Node{&parse.ActionNode{NodeType: parse.NodeAction, Pipe: step}}, node.List.Nodes...)
		case *parse.TemplateNode:
			r.nests = true
		}
	}
}

func (r *rewriter) branch(node *parse.BranchNode) {
	r.list(node.List)
	r.list(node.ElseList)
}

func (r *rewriter) action(pipe *parse.PipeNode) {
	if len(pipe.Decl) > 0 {
		return
	}
	if pipe.Cmds[len(pipe.Cmds)-1].Args[0].String() == "json" {
		r.outline.WriteString("{}")
	} else {
		r.outline.WriteByte(0)
	}
	pipe.Cmds = append(pipe.Cmds, call(escapeFunction))
}

func call(function string) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(function)}}
}
