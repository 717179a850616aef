package structured

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

// identifier makes an @id or itemid absolute. A blank node's label stays as it is.
func (p *parser) identifier(id string) string {
	if id = oneLine(p.bounded(id)); isBlank(id) {
		return id
	}
	return p.absolute(id)
}

func isBlank(id string) bool { return strings.HasPrefix(id, "_:") }

// link makes one entity of those that share an identifier, and points every reference at it.
func (p *parser) link(roots []*Entity) {
	type key struct {
		format source.Format
		id     string
	}
	definitions, same := map[key]*Entity{}, map[*Entity]*Entity{}
	for _, e := range p.entities {
		if known := definitions[key{e.Format, e.ID}]; e.ID != "" && (known == nil || len(e.Properties) > len(known.Properties)) {
			definitions[key{e.Format, e.ID}] = e
		}
	}
	if len(definitions) == 0 {
		return
	}
	for _, e := range p.entities {
		if definition := definitions[key{e.Format, e.ID}]; definition != nil && definition != e && !p.contradict(definition, e) {
			p.absorb(definition, e)
			same[e] = definition
		}
	}
	for _, e := range p.entities {
		for i := range e.Properties {
			switch property := &e.Properties[i]; {
			case same[property.Entity] != nil:
				property.Entity = same[property.Entity]
			case !isAddress(property.Name) && (strings.Contains(property.Text, "#") || isBlank(property.Text)):
				if definition := definitions[key{e.Format, p.identifier(property.Text)}]; definition != nil {
					*property = Property{Name: property.Name, Entity: definition}
				}
			}
		}
	}
	for i, root := range roots {
		if same[root] != nil {
			roots[i] = same[root]
		}
	}
}

// contradict notices templates that give every entity the same identifier.
func (p *parser) contradict(a, b *Entity) bool {
	if len(b.Properties) == 0 {
		return false
	}
	if len(a.Types) > 0 && len(b.Types) > 0 && a.role() != b.role() {
		return true
	}
	return slices.ContainsFunc([]string{"name", "headline", "title", "sku", "price", "startdate"}, func(name string) bool {
		one, other := p.first(a, name), p.first(b, name)
		return one != "" && other != "" && one != other
	})
}

// absorb adds what only the other entity says.
func (p *parser) absorb(e, other *Entity) {
	if len(e.Types) == 0 {
		e.Types = other.Types
	}
	var added []Property
	for _, property := range other.Properties {
		if !e.has(property.Name) || property.Name == "offers" || property.Name == "itemlistelement" {
			added = append(added, property)
		}
	}
	if len(added) > 0 && p.spend(len(e.Properties)+len(added)) {
		e.Properties = append(e.Properties, added...)
		e.sort()
	}
}
