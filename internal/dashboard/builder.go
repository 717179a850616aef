package dashboard

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/problem"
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
	// Root keeps the rows as they last were while the text is wrong.
	Root *rule
	// ByRules is true if the rows were edited last.
	ByRules bool
	// Problem says why the query cannot be saved.
	Problem string
}

// rule is a row of the builder, or a group of rows. Its fields in the form are named after its Path.
type rule struct {
	Path, Op, Attribute, Value string
	Negated                    bool
	Children                   []*rule
	// Problem says why the row cannot work.
	Problem string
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

// NeedsAttribute reports whether the condition makes no sense of just any attribute.
func (r *rule) NeedsAttribute() bool {
	return r.Op == "has" || r.Op == "changed" || r.Op == "dropped" || r.Op == "rose"
}

// Rows returns the conditions within the rule.
func (r *rule) Rows() (rows []*rule) {
	if !r.IsGroup() {
		return []*rule{r}
	}
	for _, child := range r.Children {
		rows = append(rows, child.Rows()...)
	}
	return rows
}

// labelled lists the attributes that the rows offer by their labels.
var labelled = []string{"offersprice", "offersavailability", "title", "summary", "added", "removed"}

func (l *language) attributeLabel(name string) string {
	if slices.Contains(labelled, name) {
		return l.term("attribute", name)
	}
	return name
}

// attributeNamed undoes attributeLabel. A name as queries spell it, such as price, stands for itself.
func (l *language) attributeNamed(typed string) string {
	for _, name := range labelled {
		if strings.EqualFold(typed, l.attributeLabel(name)) && l.words()["attribute."+typed] == "" {
			return name
		}
	}
	return typed
}

func emptyRule() *rule { return &rule{Op: ":"} }

func (l *language) ruleOf(node events.QueryNode) *rule {
	if node.Op == "NOT" {
		r := l.ruleOf(node.Children[0])
		r.Negated = !r.Negated
		return r
	}
	r := &rule{Op: string(node.Op), Attribute: l.attributeLabel(node.Attribute), Value: node.Value}
	if node.Prefix {
		r.Op = startsWith
	}
	for _, child := range node.Children {
		r.Children = append(r.Children, l.ruleOf(child))
	}
	return r
}

// queryNode leaves out the rows that are blank, and those that cannot work, which it flags. It is false if that leaves nothing.
func queryNode(v *visit, r *rule) (node events.QueryNode, found bool) {
	if r.IsGroup() {
		node.Op = events.QueryOp(r.Op)
		for _, child := range r.Children {
			if n, found := queryNode(v, child); found {
				node.Children = append(node.Children, n)
			}
		}
		if found = len(node.Children) > 0; len(node.Children) == 1 {
			node = node.Children[0]
		}
	} else {
		node, found = queryCondition(v, r)
	}
	if r.Negated {
		node = events.QueryNode{Op: "NOT", Children: []events.QueryNode{node}}
	}
	return node, found
}

func queryCondition(v *visit, r *rule) (node events.QueryNode, works bool) {
	node = events.QueryNode{Op: events.QueryOp(r.Op), Attribute: v.attributeNamed(r.Attribute), Value: r.Value}
	switch {
	case r.Op == "*":
		return events.QueryNode{Op: node.Op}, true
	case r.NeedsAttribute() && r.Attribute == "":
		r.Problem = v.t("Choose an attribute, such as {}.", v.attributeLabel("offersprice"))
		return node, false
	case !r.TakesValue():
		node.Value = ""
	case r.NeedsAttribute():
	case r.Value == "":
		if r.Attribute != "" {
			r.Problem = v.t("Fill in a value, or remove this condition.")
		}
		return node, false
	case r.Op == ":" || r.Op == startsWith:
		node.Op, node.Prefix = ":", r.Op == startsWith
	default:
		node.Attribute = cmp.Or(node.Attribute, "*")
	}
	_, err := events.BuildQuery(node)
	if err != nil {
		r.Problem = rowProblem(v, err)
	}
	return node, err == nil
}

// rowProblem leaves out a syntax error's column, which is in a text that nobody sees.
func rowProblem(v *visit, err error) string {
	if wrong, found := errors.AsType[*events.QuerySyntaxError](err); found {
		err = wrong.Cause
	}
	return v.wording().Text(err)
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
func readRule(v *visit, path string) *rule {
	r := &rule{Op: v.value(path + ".op"), Attribute: v.value(path + ".attribute"), Value: v.value(path + ".value"), Negated: v.value(path+".not") != ""}
	for i := 0; r.IsGroup() && len(path) < maxRulePath; i++ {
		child := path + "-" + strconv.Itoa(i)
		if !v.r.Form.Has(child + ".op") {
			break
		}
		if v.value("remove") != child {
			r.Children = append(r.Children, readRule(v, child))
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

func builderFromText(v *visit, text string) builder {
	b, root := builder{Text: text}, emptyRule()
	if q, err := events.ParseQuery(text); err == nil {
		root = v.ruleOf(q.Tree)
	} else if text != "" {
		if b.Problem = v.wording().Text(err); v.r.Form.Has("rule.op") {
			root = readRule(v, "rule")
		}
	}
	if !root.IsGroup() {
		root = &rule{Op: "AND", Children: []*rule{root}}
	}
	b.Root = root.number("rule")
	return b
}

// readBuilder follows the form of the query that was edited last.
func readBuilder(v *visit) builder {
	if v.value("edited") != "rules" || !v.r.Form.Has("rule.op") {
		return builderFromText(v, v.value("query"))
	}
	b := builder{Root: readRule(v, "rule").number("rule"), ByRules: true}
	if node, found := queryNode(v, b.Root); found {
		q, err := events.BuildQuery(node)
		if b.Text = q.Text; err != nil {
			b.Text, b.Problem = v.value("query"), rowProblem(v, err)
		}
	}
	if slices.ContainsFunc(b.Root.Rows(), func(r *rule) bool { return r.Problem != "" }) {
		b.Problem = v.t("A condition cannot work yet.")
	}
	return b
}

// syncBuilder redraws the form of the query that is not being typed in.
func syncBuilder(v *visit) error {
	b := readBuilder(v)
	return v.part("builder-sync", struct {
		builder
		DrawRules bool
	}{b, v.value("typing") == ""})
}

func showPreview(v *visit) error {
	if v.value("query") == "" {
		return v.part("preview", nil)
	}
	preview, err := v.user.Events.Preview(v.ctx, v.value("query"), v.value("org"))
	switch {
	case errors.As(err, new(*events.QuerySyntaxError)):
		return v.part("preview", nil) // the builder says what is wrong
	case problem.Is(err, problem.Internal):
		return err
	case err != nil:
		preview.Problems = []error{err}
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
	for _, name := range []string{"added", "removed", "type"} {
		attributes = append(attributes, events.Attribute{Name: name})
	}
	return v.part("suggestions", attributes)
}
