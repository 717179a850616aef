package structured

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

// identifier makes an @id or itemid absolute. A blank node's label stays as it is.
func (r *reader) identifier(id string) string {
	if id = oneLine(r.bounded(id)); isBlank(id) {
		return id
	}
	return r.absolute(id)
}

func isBlank(id string) bool { return strings.HasPrefix(id, "_:") }

// link makes one entity of those that share an identifier, and points every reference at it.
func (r *reader) link(roots []*Entity) {
	type key struct {
		format source.Format
		id     string
	}
	definitions, same := map[key]*Entity{}, map[*Entity]*Entity{}
	for _, e := range r.entities {
		if known := definitions[key{e.Format, e.ID}]; e.ID != "" && (known == nil || len(e.Properties) > len(known.Properties)) {
			definitions[key{e.Format, e.ID}] = e
		}
	}
	if len(definitions) == 0 {
		return
	}
	for _, e := range r.entities {
		if definition := definitions[key{e.Format, e.ID}]; definition != nil && definition != e && !r.contradict(definition, e) {
			r.absorb(definition, e)
			same[e] = definition
		}
	}
	for _, e := range r.entities {
		for i := range e.Properties {
			switch p := &e.Properties[i]; {
			case same[p.Entity] != nil:
				p.Entity = same[p.Entity]
			case !isAddress(p.Name) && (strings.Contains(p.Text, "#") || isBlank(p.Text)):
				if definition := definitions[key{e.Format, r.identifier(p.Text)}]; definition != nil {
					*p = Property{Name: p.Name, Entity: definition}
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
func (r *reader) contradict(a, b *Entity) bool {
	if len(b.Properties) == 0 {
		return false
	}
	if len(a.Types) > 0 && len(b.Types) > 0 && a.role() != b.role() {
		return true
	}
	return slices.ContainsFunc([]string{"name", "headline", "title", "sku", "price", "startdate"}, func(name string) bool {
		one, other := r.first(a, name), r.first(b, name)
		return one != "" && other != "" && one != other
	})
}

// absorb adds what only the other entity says.
func (r *reader) absorb(e, other *Entity) {
	if len(e.Types) == 0 {
		e.Types = other.Types
	}
	var added []Property
	for _, p := range other.Properties {
		if !e.has(p.Name) || p.Name == "offers" || p.Name == "itemlistelement" {
			added = append(added, p)
		}
	}
	if len(added) > 0 && r.spend(len(e.Properties)+len(added)) {
		e.Properties = append(e.Properties, added...)
		e.sort()
	}
}
