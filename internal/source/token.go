package source

import "time"

// Token is the record of a key to the API and the dashboard. The key itself is kept only as a hash.
type Token struct {
	Name    string    `json:"name"`
	Role    string    `json:"role"`
	Org     string    `json:"org,omitempty"`
	Created time.Time `json:"created"`
}
