package problem

import (
	"cmp"
	"encoding/json"
)

// stored is a problem as JSON. Message and Remedy are in English, for a release that no longer knows the code.
type stored struct {
	Class   Class      `json:"class"`
	Code    string     `json:"code,omitempty"`
	Args    []argument `json:"args,omitempty"`
	Message string     `json:"message"`
	Remedy  string     `json:"remedy,omitempty"`
}

// MarshalJSON writes the problem for a store. A front end shows it through a Wording instead.
func (p *Problem) MarshalJSON() ([]byte, error) {
	w := Wording{Field: Flag} // leaves out the cause
	return json.Marshal(stored{p.def.Class, p.def.Code, p.args, w.Message(p), w.Remedy(p)})
}

// UnmarshalJSON reads what MarshalJSON wrote, or a plain string as a message without a code.
func (p *Problem) UnmarshalJSON(data []byte) error {
	var s stored
	if json.Unmarshal(data, &s.Message) != nil {
		if err := json.Unmarshal(data, &s); err != nil {
			return err
		}
	}
	if def := definitions[s.Code]; def != nil && def.Arguments() == len(s.Args) {
		*p = Problem{def: def, args: s.Args}
		return nil
	}
	*p = Problem{def: &Definition{Class: cmp.Or(s.Class, Internal), Message: Text{EN: "{1}"}}, args: s.Args}
	if s.Code != "" || len(s.Args) != 1 {
		p.def.Remedy.EN, p.args = "{2}", []argument{{Text: s.Message}, {Text: s.Remedy}}
	}
	return nil
}
