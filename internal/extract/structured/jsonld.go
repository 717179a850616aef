package structured

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/json"

	"github.com/freshet/freshet/internal/source"
)

func (p *parser) readJSONLD() []*Entity {
	var roots []*Entity
	for i, script := range p.marks.scripts {
		text := bytes.TrimSpace(p.Doc.RawText(script))
		if len(text) == 0 || !p.spend(valueSteps) {
			continue
		}
		found, err := p.readBlock(text, i+1)
		if err != nil {
			p.warn(errBlockLeftOut.With(i+1, err))
		}
		roots = append(roots, found...)
	}
	return roots
}

func (p *parser) readBlock(text []byte, number int) ([]*Entity, error) {
	if !json.Valid(text) {
		fault := json.Unmarshal(text, new(struct{}))
		var err error
		if text, err = p.repair(text); err != nil {
			return nil, errInvalid.With(fault, err)
		}
		p.warn(errBlockRepaired.With(number, fault))
	}
	// The lexer would write into spare capacity.
	b := block{parser: p, lexer: lex.NewParser(parse.NewInputBytes(slices.Clip(text)))}
	var outermost Entity
	kind, token := b.lexer.Next()
	if err := b.readValue(&outermost, "root", kind, token, 0); err != nil && !errors.Is(err, errFull) {
		return nil, err
	}
	var roots []*Entity
	for _, property := range outermost.Properties {
		if property.Entity != nil && len(property.Entity.Types)+len(property.Entity.Properties) > 0 {
			roots = append(roots, property.Entity)
		}
	}
	return append(roots, b.graph...), nil
}

// errFull ends a block at a limit that has been reported. The entities that were complete by then are kept.
var errFull = errors.New("full")

// block reads valid JSON. It takes every term to be schema.org's, and never fetches a context.
type block struct {
	*parser
	lexer *lex.Parser
	graph []*Entity
}

// readValue adds the value that starts with the token to the owner.
func (b *block) readValue(owner *Entity, name string, kind lex.GrammarType, token []byte, depth int) error {
	if depth > MaxJSONDepth {
		return errTooDeep
	}
	if !b.spend(valueSteps) {
		return errFull
	}
	switch kind {
	case lex.StartArrayGrammar:
		for kind, token = b.lexer.Next(); kind != lex.EndArrayGrammar; kind, token = b.lexer.Next() {
			if err := b.readValue(owner, name, kind, token, depth+1); err != nil {
				return err
			}
		}
	case lex.StartObjectGrammar:
		return b.readObject(owner, name, depth)
	case lex.StringGrammar:
		owner.addText(name, plainText(unquote(token)))
	case lex.NumberGrammar, lex.LiteralGrammar:
		if string(token) != "null" {
			owner.addText(name, string(token))
		}
	default:
		return errUnreadable.With(b.lexer.Err())
	}
	return nil
}

func (b *block) readObject(owner *Entity, name string, depth int) error {
	e := b.newEntity(source.JSONLD, 0)
	if e == nil {
		return errFull
	}
	var keywords Entity
	var err error
	for err == nil {
		kind, token := b.lexer.Next()
		if kind != lex.StringGrammar {
			break
		}
		key, target := unquote(token), e
		if key == "type" || key == "id" || len(key) > 0 && key[0] == '@' { // schema.org's context has both aliases
			target = &keywords
		}
		kind, token = b.lexer.Next()
		err = b.readValue(target, key, kind, token, depth+1)
	}
	if isValue := b.applyKeywords(e, keywords.Properties, owner, name); isValue {
		return err
	}
	// Half a product would be reported as changed, but half a list is still a list.
	if err == nil || e.role() == container {
		owner.add(name, Property{Entity: e})
	}
	return err
}

// applyKeywords reports whether the object only wraps values, which it has then given to the owner.
func (b *block) applyKeywords(e *Entity, keywords []Property, owner *Entity, name string) (isValue bool) {
	for _, p := range keywords {
		switch p.Name {
		case "type":
			e.addType(p.Text)
		case "id":
			e.ID = b.identifier(p.Text)
		case "value", "list", "set":
			owner.add(name, p)
			isValue = true
		case "graph", "included":
			if p.Entity != nil {
				b.graph = append(b.graph, p.Entity)
			}
		}
	}
	return isValue
}

func unquote(token []byte) string {
	var text string
	if bytes.IndexByte(token, '\\') >= 0 && json.Unmarshal(token, &text) == nil {
		return text
	}
	return string(token[1 : len(token)-1])
}
