package jsondoc

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/itchyny/gojq"
)

const probeName = "_freshet_probe"

// isHollow reports whether a filter's result holds no value, as null, [] and {"price": null} do.
func isHollow(result any) bool {
	var parts []any
	switch result := result.(type) {
	case nil:
	case []any:
		parts = result
	case map[string]any:
		parts = slices.Collect(maps.Values(result))
	default:
		return false
	}
	return !slices.ContainsFunc(parts, func(part any) bool { return !isHollow(part) })
}

// absentField returns a field that a program looks for in objects of which none has it, or "". That tells a filter
// which no longer fits its document from one whose condition is not met. A field with "?" after it may be absent.
func absentField(program string, document any) string {
	query, err := gojq.Parse(program)
	if err != nil {
		return ""
	}
	var p probes
	p.walk(reflect.ValueOf(query))
	asked, found := make([]bool, len(p.names)), make([]bool, len(p.names))
	code, err := gojq.Compile(query, gojq.WithFunction(probeName, 1, 1, func(input any, args []any) any {
		if object, isObject := input.(map[string]any); isObject {
			i, _ := args[0].(int)
			_, has := object[p.names[i]]
			asked[i], found[i] = true, found[i] || has
		}
		return input
	}))
	if err != nil {
		return ""
	}
	_, _ = gather(code.Run(document)) // only what the probes see counts
	for i, name := range p.names {
		if asked[i] && !found[i] {
			return name
		}
	}
	return ""
}

// probes puts a call of probeName, with the field's place in names, before each look-up of a field.
type probes struct{ names []string }

// walk uses reflection, as the library has no visitor for its many kinds of node.
func (p *probes) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			p.walk(v.Index(i))
		}
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		if pair, ok := reflect.TypeAssert[*gojq.ObjectKeyVal](v); ok && pair.Val == nil && pair.Key != "" && pair.Key[0] != '$' {
			pair.Val = &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIndex, Index: &gojq.Index{Name: pair.Key}}} // {price}
		}
		for i := range v.Elem().NumField() {
			p.walk(v.Elem().Field(i))
		}
		if term, ok := reflect.TypeAssert[*gojq.Term](v); ok {
			p.insert(term)
		}
	default:
	}
}

func (p *probes) insert(term *gojq.Term) {
	head, suffixes := *term, term.SuffixList
	if head.SuffixList = nil; head.Type == gojq.TermTypeIndex {
		head, suffixes = gojq.Term{Type: gojq.TermTypeIdentity}, append([]*gojq.Suffix{{Index: term.Index}}, suffixes...)
	}
	for i, suffix := range suffixes {
		if name := fieldName(suffix.Index); name != "" && (i+1 == len(suffixes) || !suffixes[i+1].Optional) {
			place := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeNumber, Number: strconv.Itoa(len(p.names))}}
			probe := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: probeName, Args: []*gojq.Query{place}}}}
			head = gojq.Term{Type: gojq.TermTypeQuery, Query: &gojq.Query{Left: &gojq.Query{Term: new(head)}, Op: gojq.OpPipe, Right: probe}}
			p.names = append(p.names, name)
		}
		head.SuffixList = append(head.SuffixList, suffix)
	}
	*term = head
}

// fieldName returns the name in .name, ."name" and .["name"], or "".
func fieldName(index *gojq.Index) string {
	switch {
	case index == nil || index.IsSlice:
		return ""
	case index.Str != nil:
		return index.Str.Str
	case index.Start != nil && index.Start.Term != nil && index.Start.Term.Type == gojq.TermTypeString:
		return index.Start.Term.Str.Str
	}
	return index.Name
}
