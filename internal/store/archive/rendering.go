package archive

import (
	"encoding/json"

	"github.com/freshet/freshet/internal/source"
)

// packRendering spares most pages the JSON: a record that holds only a basis is stored as that word.
func packRendering(r source.Rendering) string {
	if r == (source.Rendering{Basis: r.Basis}) {
		return string(r.Basis)
	}
	encoded, _ := json.Marshal(r) // it holds nothing that can fail
	return string(encoded)
}

func unpackRendering(packed string) (source.Rendering, error) {
	if packed == "" || packed[0] != '{' {
		return source.Rendering{Basis: source.Basis(packed)}, nil
	}
	var r source.Rendering
	err := json.Unmarshal([]byte(packed), &r)
	return r, err
}
