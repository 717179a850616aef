package app

import "github.com/freshet/freshet/internal/problem"

// Role says what a caller may do.
type Role string

// The roles.
const (
	Admin  Role = "admin"
	Viewer Role = "viewer"
)

// Caller is whom operations are carried out for. The zero value is the operator, who may do anything.
type Caller struct {
	// Name is the name of the caller's token.
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Org, if set, is the only organisation whose things the caller sees and touches.
	Org string `json:"org,omitempty"`
	// Remote is true for whoever comes through the API, the dashboard or the bot.
	Remote bool `json:"-"`
}

func forbiddenf(format string, args ...any) error {
	return problem.Errorf(problem.Forbidden, format, args...)
}

// As returns the same Freshet, acting for another caller.
func (a *App) As(caller Caller) *App { return &App{core: a.core, caller: caller} }

// Caller returns whom operations are carried out for.
func (a *App) Caller() Caller { return a.caller }

// sees reports whether things of this organisation exist for the caller. The others are not found,
// rather than forbidden, so that not even their names show.
func (c Caller) sees(org string) bool { return c.Org == "" || c.Org == org }

// mayEdit is the first check of every operation that changes something or sends a request.
func (c Caller) mayEdit() error {
	if c.Role == Viewer {
		return problem.Errorf(problem.Forbidden, "a viewer can only look: use a token made with --role admin")
	}
	return nil
}

// mayAdminister guards what concerns the whole installation.
func (c Caller) mayAdminister() error {
	if c.Org != "" {
		return forbiddenf("this concerns every organisation, and the token is limited to %s", c.Org)
	}
	return c.mayEdit()
}

// guarded reports whether the addresses that the caller gives must be public ones.
func (a *App) guarded() bool { return a.caller.Remote && !a.config.AllowPrivate }
