package dashboard

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/service/events"
)

const (
	// startsWith is the builder's name for a word with a star after it.
	startsWith = "starts"
	// maxRulePath bounds the depth of a form, far beyond that of any query.
	maxRulePath         = 400
	suggestedAttributes = 200
)

// builder is a query in its two forms, of which either can be edited.
type builder struct {
	Text string
	// Root is nil while the text is wrong, and Problem says how.
	Root    *rule
	Problem string
}

// rule is a row of the builder, or a group of rows. Its fields in the form are named after its Path.
type rule struct {
	Path, Op, Attribute, Value string
	Negated                    bool
	Children                   []*rule
}

// IsGroup reports whether the rule joins others.
func (r *rule) IsGroup() bool { return r.Op == "AND" || r.Op == "OR" || r.Op == "XOR" }

// IsRoot reports whether the rule is the whole query.
func (r *rule) IsRoot() bool { return !strings.Contains(r.Path, "-") }

// TakesValue reports whether the rule has a field for a value.
func (r *rule) TakesValue() bool { return r.Op != "has" && r.Op != "changed" && r.Op != "*" }

// Ops lists the conditions to choose from.
func (*rule) Ops() []string {
	return []string{":", startsWith, "=", "!=", "<", "<=", ">", ">=", "dropped", "rose", "changed", "has", "*"}
}

func emptyRule() *rule { return &rule{Op: ":"} }

func ruleOf(node events.QueryNode) *rule {
	if node.Op == "NOT" {
		r := ruleOf(node.Children[0])
		r.Negated = !r.Negated
		return r
	}
	r := &rule{Op: string(node.Op), Attribute: node.Attribute, Value: node.Value}
	if node.Prefix {
		r.Op = startsWith
	}
	for _, child := range node.Children {
		r.Children = append(r.Children, ruleOf(child))
	}
	return r
}

// node leaves out the rows that are not filled in yet. It is false if that leaves nothing.
func (r *rule) node() (node events.QueryNode, complete bool) {
	node = events.QueryNode{Op: events.QueryOp(r.Op), Attribute: r.Attribute, Value: r.Value}
	switch r.Op {
	case "AND", "OR", "XOR":
		node = events.QueryNode{Op: node.Op}
		for _, child := range r.Children {
			if n, complete := child.node(); complete {
				node.Children = append(node.Children, n)
			}
		}
		if complete = len(node.Children) > 0; len(node.Children) == 1 {
			node = node.Children[0]
		}
	case "*":
		node, complete = events.QueryNode{Op: node.Op}, true
	case ":", startsWith:
		node.Op, node.Prefix, complete = ":", r.Op == startsWith, r.Value != ""
	case "has", "changed":
		node.Value, complete = "", r.Attribute != ""
	case "dropped", "rose":
		complete = r.Attribute != ""
	default:
		if complete = r.Value != ""; r.Attribute == "" {
			node.Attribute = "*"
		}
	}
	if r.Negated {
		node = events.QueryNode{Op: "NOT", Children: []events.QueryNode{node}}
	}
	return node, complete
}

// number gives each rule its path.
func (r *rule) number(path string) *rule {
	r.Path = path
	for i, child := range r.Children {
		child.number(path + "-" + strconv.Itoa(i))
	}
	return r
}

// readRule reads a rule from the form, and carries out the button that was pressed in it.
func (v *visit) readRule(path string) *rule {
	r := &rule{Op: v.value(path + ".op"), Attribute: v.value(path + ".attribute"), Value: v.value(path + ".value"), Negated: v.value(path+".not") != ""}
	for i := 0; r.IsGroup() && len(path) < maxRulePath; i++ {
		child := path + "-" + strconv.Itoa(i)
		if !v.r.Form.Has(child + ".op") {
			break
		}
		if v.value("remove") != child {
			r.Children = append(r.Children, v.readRule(child))
		}
	}
	switch path {
	case v.value("add"):
		r.Children = append(r.Children, emptyRule())
	case v.value("group"):
		r.Children = append(r.Children, &rule{Op: "OR", Children: []*rule{emptyRule(), emptyRule()}})
	}
	return r
}

func (v *visit) builderFromText(text string) builder {
	root := emptyRule()
	if text != "" {
		q, err := events.ParseQuery(text)
		if err != nil {
			return builder{Text: text, Problem: sentence(err.Error())}
		}
		root = ruleOf(q.Tree)
	}
	if !root.IsGroup() {
		root = &rule{Op: "AND", Children: []*rule{root}}
	}
	return builder{Text: text, Root: root.number("rule")}
}

// readBuilder follows the form of the query that was edited last.
func (v *visit) readBuilder() builder {
	if v.value("edited") != "rules" || !v.r.Form.Has("rule.op") {
		return v.builderFromText(v.value("query"))
	}
	b := builder{Root: v.readRule("rule").number("rule")}
	node, complete := b.Root.node()
	if !complete {
		return b
	}
	q, err := events.BuildQuery(node)
	if b.Text = q.Text; err != nil {
		b.Text, b.Problem = v.value("query"), sentence(err.Error())
		if wrong, found := errors.AsType[*events.QuerySyntaxError](err); found {
			b.Problem = sentence(wrong.Problem + ": " + wrong.Remedy) // its column is in a text that nobody sees
		}
	}
	return b
}

// syncBuilder redraws the form of the query that is not being typed in.
func syncBuilder(v *visit) error {
	b, byRules := v.readBuilder(), v.value("edited") == "rules"
	return v.part("builder-sync", struct {
		builder
		DrawText, DrawRules bool
	}{b, byRules, b.Root != nil && (!byRules || v.value("typing") == "")})
}

func showPreview(v *visit) error {
	if v.value("query") == "" {
		return v.part("preview", nil)
	}
	preview, err := v.user.Events.Preview(v.ctx, v.value("query"), v.value("org"))
	if errors.As(err, new(*events.QuerySyntaxError)) {
		return v.part("preview", nil) // the builder says what is wrong
	} else if err != nil {
		_, text := v.explain(err)
		preview.Warnings = []string{text}
	}
	return v.part("preview", &preview)
}

// showAttributes suggests the names and values that have really been seen.
func showAttributes(v *visit) error {
	attributes, err := v.user.Events.Attributes(v.ctx, "")
	if err != nil {
		return err
	}
	attributes = attributes[:min(len(attributes), suggestedAttributes)]
	for i := range attributes {
		attributes[i].Samples = slices.DeleteFunc(attributes[i].Samples, func(value string) bool { return strings.HasSuffix(value, "…") })
	}
	return v.part("suggestions", attributes)
}
