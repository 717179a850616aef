package service

import (
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/problem"
)

const maxOrgBytes = 200

// Role says what a caller may do.
type Role string

// The roles.
const (
	Admin  Role = "admin"
	Viewer Role = "viewer"
)

// Right is the permission that an operation needs. Each right includes the lower ones.
type Right int

// The rights.
const (
	// View is for looking at the things of the caller's organisation.
	View Right = iota
	// Edit is for changing them, and for sending any request.
	Edit
	// Administer is for what concerns the whole installation.
	Administer
	// Operate is for naming files on this machine.
	Operate
)

// Caller is the user on whose behalf operations run. The zero value is the operator, who may do anything.
type Caller struct {
	// Name is the name of the caller's token.
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Org, if set, is the only organisation whose things the caller sees and touches.
	Org string `json:"org,omitempty"`
	// Remote is true for whoever comes through the API, the dashboard or the bot.
	Remote bool `json:"-"`
}

// May returns why the caller lacks a right, or nil.
func (c Caller) May(need Right) error {
	switch {
	case need >= Operate && c.Remote:
		return problem.Errorf(problem.Forbidden, "this is done on the command line only")
	case need >= Administer && c.Org != "":
		return errWholeInstallation.With(c.Org)
	case need >= Edit && c.Role == Viewer:
		return errViewer
	}
	return nil
}

// Sees reports whether things of this organisation exist for the caller. The others are not found,
// rather than forbidden, so that not even their names show.
func (c Caller) Sees(org string) bool { return c.Org == "" || c.Org == org }

// OrgFor returns the organisation that something of the caller's gets, given the one it asked for.
func (c Caller) OrgFor(asked string) (string, error) {
	switch {
	case asked == "":
		return c.Org, nil
	case !c.Sees(asked):
		return "", errOtherOrg.With(c.Org)
	case len(asked) > maxOrgBytes || strings.ContainsFunc(asked, unicode.IsControl):
		return "", errOrgName.With(maxOrgBytes)
	}
	return asked, nil
}

var (
	errViewer = problem.Define(problem.Forbidden, "viewer",
		problem.Text{EN: "a viewer can only look", IT: "un osservatore può solo guardare", RU: "наблюдатель может только смотреть"},
		problem.Remedy{EN: "use an admin's token", IT: "usa il token di un amministratore", RU: "используйте токен администратора"})
	errWholeInstallation = problem.Define(problem.Forbidden, "whole_installation", problem.Text{
		EN: "this concerns every organisation, and the token is limited to {1}",
		IT: "questo riguarda tutte le organizzazioni, e il token è limitato a {1}",
		RU: "это касается всех организаций, а токен ограничен организацией {1}",
	})
	errOtherOrg = problem.Define(problem.Forbidden, "other_org", problem.Text{
		EN: "the token is limited to the organisation {1}", IT: "il token è limitato all'organizzazione {1}", RU: "токен ограничен организацией {1}",
	})
	errOrgName = problem.Define(problem.Invalid, "bad_org", problem.Text{
		EN: "an organisation's name is one line of up to {1} bytes",
		IT: "il nome di un'organizzazione è una riga di al massimo {1} byte",
		RU: "название организации — одна строка длиной до {1} байт",
	})
)
