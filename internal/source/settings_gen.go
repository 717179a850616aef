// Code generated from Choices by go generate. DO NOT EDIT.

package source

import "github.com/freshet/freshet/internal/weburl"

// Settings are all the settings in force for a source.
type Settings struct {
	Name           string           `json:"name"`
	Org            string           `json:"org,omitempty"`
	Tags           []string         `json:"tag,omitempty"`
	Kind           Kind             `json:"kind"`
	Include        []weburl.Pattern `json:"include,omitempty"`
	Exclude        []weburl.Pattern `json:"exclude,omitempty"`
	Sitemaps       []string         `json:"sitemap,omitempty"`
	Files          []string         `json:"files,omitempty"`
	MaxPages       int              `json:"max_pages,omitempty"`
	MaxSize        Size             `json:"max_size"`
	RobotsTxt      string           `json:"robots_txt,omitempty"`
	NoIndex        string           `json:"noindex"`
	Schedule       string           `json:"schedule,omitempty"`
	RevisitMin     Duration         `json:"revisit_min"`
	RevisitMax     Duration         `json:"revisit_max"`
	SpareChecks    int              `json:"spare_checks"`
	ErrorPause     Duration         `json:"error_pause"`
	MaxConcurrency int              `json:"max_concurrency"`
	Timeout        Duration         `json:"timeout"`
	Cluster        string           `json:"cluster"`
	Render         Render           `json:"render"`
	Proxy          string           `json:"proxy,omitempty"`
	Method         Method           `json:"method"`
	Body           string           `json:"body,omitempty"`
	SignIn         string           `json:"sign_in,omitempty"`
	Steps          string           `json:"steps,omitempty"`
	Select         []string         `json:"select,omitempty"`
	Ignore         []string         `json:"ignore,omitempty"`
	IgnoreText     []string         `json:"ignore_text,omitempty"`
	JQ             string           `json:"jq,omitempty"`
	Headers        []string         `json:"header,omitempty"`
	KeepVersions   int              `json:"keep_versions"`
}
